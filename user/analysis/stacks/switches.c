// SPDX-License-Identifier: MIT
#include "analysis/stacks/switches.h"

#include "analysis/stacks/resumption.h"

typedef size_t fit_fn(const struct coroutine *coroutine, const struct landing *landing);

void switch_note_block(struct frame *frame, const struct block *block)
{
	/* The kernel's own switches are between threads, which have a stack each already. */
	if (address_is_kernel(block->pc) && !block->code->spaces[0])
		return;
	/* A function that only calls another on a different stack comes back with a second load. */
	if (block->sp_effect == SP_RESTORE || frame->sp == FRAME_SP_LENT)
		frame->sp = FRAME_SP_OWN;
	else
		frame->sp = FRAME_SP_LOADED;
}

static void suspend(const struct move *move, bool goroutine)
{
	struct stack_thread *thread = move->thread;

	resumption_settle(move);
	coroutines_add(thread->coroutines, (struct coroutine){ .frames = frames_detach(move),
							       .copies = 1,
							       .thread = thread,
							       .suspended = thread->now,
							       .goroutine = goroutine });
}

static void park_goroutine(const struct move *move)
{
	move->thread->coroutines->migrate = true;
	suspend(move, true);
	frames_begin_coroutine(move, move_place(move));
}

/* Whether Go's runtime is running these frames on its own stack, on behalf of a goroutine. */
static bool is_on_goroutine(const frames_t *frames)
{
	for (size_t i = frames->count; i--;) {
		enum function_role role = frames->at[i].function->role;

		if (role == ROLE_GO_MORESTACK || role == ROLE_GO_MCALL)
			return true;
	}
	return false;
}

bool switch_preempt(const struct move *move)
{
	if (!is_on_goroutine(&move->thread->frames))
		return false;
	park_goroutine(move);
	return true;
}

bool switch_call(const struct move *move)
{
	struct frame *top = move_top(move);
	const struct stack_function *callee = move_place(move)->function;

	top->sp = FRAME_SP_LENT;
	if (top->function->role != ROLE_GO_MCALL || (callee && callee->role == ROLE_GO_RECOVERY))
		return false;
	park_goroutine(move);
	return true;
}

/* A context that was saved long ago may belong to any frame. */
static size_t fit_anywhere(const struct coroutine *coroutine, const struct landing *landing)
{
	const frames_t *frames = &coroutine->frames;

	for (size_t count = frames->count; count; count--)
		if (frames->at[count - 1].setjmp_return == landing->place.address)
			return count;
	return 0;
}

static candidates_t find_candidates(const struct move *move, const struct landing *landing,
				    fit_fn *fit, bool any_thread)
{
	const struct coroutines *coroutines = move->thread->coroutines;
	candidates_t found = { 0 };

	for (size_t i = 0; i < coroutines->list.count; i++) {
		struct coroutine *each = coroutines->list.at[i];
		size_t count = !each->outer && (any_thread || each->thread == move->thread) ?
				       fit(each, landing) :
				       0;

		if (count && resumption_settle_claim(move->stacks, each)) {
			vec_free(&found);
			return find_candidates(move, landing, fit, any_thread);
		}
		if (count)
			vec_push(&found, (struct candidate){ each, count, count });
	}
	return found;
}

/* Assume that coroutines stay on their threads until one is seen to migrate. */
static candidates_t find_resumed(const struct move *move, const struct landing *landing)
{
	struct coroutines *coroutines = move->thread->coroutines;
	candidates_t found = { 0 };

	for (int any_thread = coroutines->migrate; any_thread <= 1 && !found.count; any_thread++) {
		found = find_candidates(move, landing, coroutine_fit, any_thread);
		if (!found.count)
			found = find_candidates(move, landing, fit_anywhere, any_thread);
		coroutines->migrate |= any_thread && found.count;
	}
	return found;
}

static bool may_resume_another(const struct move *move, const struct landing *landing)
{
	candidates_t found =
		find_candidates(move, landing, coroutine_fit, move->thread->coroutines->migrate);
	bool any = found.count;

	vec_free(&found);
	return any;
}

/* A function that has called alloca() has loaded the stack pointer, and may have a jump table. */
static bool jumps_within(const struct move *move, const struct landing *landing)
{
	const struct frame *top = move_top(move);

	/* Without a symbol, the function is taken to extend from its entry to the next symbol. */
	return move->thread->step == STEP_INDIRECT_JUMP && move->address != landing->from &&
	       move->address - top->low < top->high - top->low &&
	       move->address - top->bias >= top->function->start && !landing->starts;
}

/* Whether the step stays on the thread's stack, as longjmp() and the unwinder of C++ do. */
static bool stays(const struct move *move, const struct landing *landing)
{
	const struct coroutines *coroutines = move->thread->coroutines;
	const frames_t *frames = &move->thread->frames;
	size_t count, callers;

	if (is_on_goroutine(frames))
		return true;
	if (may_resume_another(move, landing))
		return false;
	if (jumps_within(move, landing))
		return true;
	/* It has resumed itself, unless an identical coroutine has gone unseen. */
	if (frames_fit_switch(frames, landing))
		return coroutines->complete && !coroutines->migrate;
	if (frames_fit_lender(frames, move->address))
		return false;
	callers = frames_chain_base(frames, frames->count);
	count = frames_find(frames, callers, &landing->place, true);
	/* Landing after a different call in the switch's caller means another coroutine. */
	return count && !(count == callers && landing->follows_call);
}

static struct landing landing_of(const struct move *move)
{
	struct landing landing = { .place = *move_place(move), .from = move_top(move)->resume };
	struct block block = { .code = move->code, .pc = move->address };

	landing.starts = place_is_start(&landing.place);
	landing.follows_call = !landing.starts && code_follows_call(move->code, move->address);
	if (landing.starts || landing.follows_call || !move->code->aarch64)
		return landing;
	/* A coroutine's first instructions often have no symbol, and call it through a register. */
	block_read(&block, 0);
	landing.starts = block.indirect && block.kind != INSN_RETURN;
	return landing;
}

static void resume_unknown(const struct move *move, const struct landing *landing)
{
	struct coroutines *coroutines = move->thread->coroutines;
	bool may_start = coroutines->complete || !place_has_symbol(&landing->place);

	if (landing->starts || (may_start && !landing->follows_call && !frames_are_aside(move))) {
		frames_begin_coroutine(move, move_place(move));
		return;
	}
	/* Without timestamps, its suspension on another thread may not have been read yet. */
	if (!coroutines->migrate || move->stacks->ordered)
		coroutines_lose(coroutines);
	frames_resume(move);
}

bool switch_follow(const struct move *move)
{
	struct landing landing = landing_of(move);
	candidates_t found;

	move_top(move)->sp = FRAME_SP_OWN;
	if (stays(move, &landing))
		return false;
	if (move->thread->resumption) {
		resumption_settle(move);
		if (stays(move, &landing))
			return false;
	}
	suspend(move, false);
	found = find_resumed(move, &landing);
	if (found.count)
		resumption_begin(move, found);
	else
		resume_unknown(move, &landing);
	return true;
}

void switch_forget(struct stacks *stacks, struct coroutines *coroutines)
{
	for (size_t i = 0; i < coroutines->list.count;)
		i = resumption_settle_claim(stacks, coroutines->list.at[i]) ? 0 : i + 1;
	coroutines_free(coroutines);
}

void switch_start_program(const struct move *move)
{
	switch_forget(move->stacks, move->thread->coroutines);
	move->thread->coroutines->complete = true;
}
