// SPDX-License-Identifier: MIT
#include "analysis/stacks/resumption.h"

/* When calls ended that were not yet known. */
struct moment {
	u64 time;
	bool excluded; /* as the thread was then */
};

/* The end of a call whose start was before the switch. */
struct late_return {
	struct moment moment;
	bool outside; /* as its frame was */
	/* What the call ran after the switch, as an open tree that is held. */
	struct call_node *tree;
};

struct resumption {
	candidates_t candidates;
	struct moment moment;
	/* If the candidates are outer parts, the first of these returns resumed them. */
	VEC(struct late_return) returns;
};

void resumption_free(struct stack_thread *thread)
{
	if (!thread->resumption)
		return;
	vec_free(&thread->resumption->candidates);
	vec_free(&thread->resumption->returns);
	free(thread->resumption);
	thread->resumption = NULL;
}

/*
 * Whether the resumed coroutine is certain to be in the list. Without timestamps, one thread's
 * resumption of a coroutine may be read before another thread's suspension of it.
 */
static bool is_list_sure(const struct move *move)
{
	const struct coroutines *coroutines = move->thread->coroutines;

	return coroutines->complete && (!coroutines->migrate || move->stacks->ordered);
}

/* Converts the start times of its calls to the thread's clock, or else marks the calls as cut. */
static void carry_starts(const struct move *move, struct coroutine *coroutine)
{
	const struct stack_thread *thread = move->thread;
	const struct coroutines *coroutines = thread->coroutines;
	bool known = is_list_sure(move) ||
		     (coroutines->complete && !coroutines_had_duplicate(coroutines, coroutine));
	u64 shift = 0;

	/* Like a thread, a goroutine has a count of instructions of its own. */
	if (!move->stacks->timed && coroutine->goroutine) {
		shift = thread->resumption->moment.time - coroutine->suspended;
		known &= !coroutine->outer;
	} else if (!move->stacks->timed) {
		known &= coroutine->thread == thread;
	}
	vec_for_each(frame, &coroutine->frames) {
		if (!frame->resumed) {
			frame->begun_on = coroutine->thread->index;
			frame->begun_at = frame->start;
		}
		frame->start += shift;
		frame->cut |= !known;
		frame->resumed = true;
	}
}

/* @frames were the callees of @caller, and so may have been in the selection only through it. */
static void lose_caller(const struct move *move, frames_t *frames, const struct frame *caller)
{
	const struct call_choice *choice = move->stacks->within.choice;

	if (!choice || caller->outside)
		return;
	vec_for_each(frame, frames) {
		if (frame->function->watched && choice->which == CALLS_ALL)
			return;
		frame->outside = frame->cut = true;
	}
}

/* If the frames from @count on made a call on another stack, that callee is still suspended. */
static void keep_callee(const struct move *move, struct coroutine *coroutine, size_t count)
{
	frames_t *frames = &coroutine->frames;
	struct coroutine callee = *coroutine;
	size_t next = count + 1;

	while (next < frames->count && frames->at[next].entry == ENTRY_JUMP)
		next++;
	if (next >= frames->count || frames->at[next - 1].sp != FRAME_SP_LENT)
		return;
	callee.frames = (frames_t){ 0 };
	vec_append(&callee.frames, frames->at + next, frames->count - next);
	callee.frames.at->entry = ENTRY_UNSEEN;
	callee.frames.at->first = true;
	lose_caller(move, &callee.frames, &frames->at[next - 1]);
	coroutines_add(move->thread->coroutines, callee);
	frames->count = next;
}

static void end_calls(const struct move *move, frames_t *frames, size_t count, struct moment moment,
		      bool attached)
{
	while (frames->count > count) {
		const struct frame *frame = &frames->at[--frames->count];

		if (!moment.excluded) {
			frame_time(move, frame, frame - 1, moment.time);
			frame_tell_resumed(move->stacks, frame, moment.time);
		}
		if (attached)
			node_release(frame->node, flat_top_of(move->stacks, frames));
	}
}

/* The thread's outermost frame is the innermost of @frames, so the rest become its callers. */
static void join_frames(const struct move *move, frames_t frames)
{
	frames_t *running = &move->thread->frames;
	struct frame *joint = vec_last(&frames), *outermost = running->at;
	size_t count = frames.count, inner = running->count - 1;

	joint->resume = outermost->resume;
	joint->sp = outermost->sp;
	joint->over = outermost->over;
	if (outermost->setjmp_return != NO_ADDRESS)
		joint->setjmp_return = outermost->setjmp_return;
	frames_release(move, running, 0);
	frames_graft_within(move, &frames, count - 1, count > 1 ? joint - 1 : NULL,
			    outermost->node);
	vec_append(&frames, outermost + 1, inner);
	for (size_t i = count; i < frames.count; i++)
		frames.at[i].outside &= frames.at[i - 1].outside;
	frames_attach(move, &frames, count);
	vec_free(running);
	*running = frames;
}

static void adopt(const struct move *move, const struct candidate *chosen)
{
	struct stack_thread *thread = move->thread;
	const struct resumption *resumption = thread->resumption;
	struct coroutine coroutine = coroutines_take(thread->coroutines, chosen->coroutine);
	frames_t *frames = &coroutine.frames;

	thread->resumed = thread->frames.at->start;
	if (!coroutine.outer)
		keep_callee(move, &coroutine, chosen->first);
	carry_starts(move, &coroutine);
	if (!coroutine.outer)
		end_calls(move, frames, chosen->first, resumption->moment, false);
	frames_attach(move, frames, 0);
	vec_for_each(late, &resumption->returns) {
		frames_graft_within(move, frames, frames->count - 1, vec_last(frames) - 1,
				    late->tree);
		end_calls(move, frames, frames_chain_base(frames, frames->count), late->moment,
			  true);
	}
	if (thread->excluded)
		frames_untime(frames, 0, UNTIMED_SELECTION);
	join_frames(move, *frames);
}

/*
 * With no single candidate, each function returned to is known only as the previous one's caller.
 */
static void keep_returns(const struct move *move)
{
	const struct resumption *resumption = move->thread->resumption;

	vec_for_each(late, &resumption->returns) {
		struct frame caller = *move->thread->frames.at;

		if (late != vec_last(&resumption->returns)) {
			caller.node = late[1].tree;
			caller.outside = late[1].outside;
		}
		/* The call site is not recorded. */
		caller.resume = caller.bias;
		frames_graft_within(move, &move->thread->frames, 1, &caller, late->tree);
	}
}

static bool any_is_outside(const candidates_t *candidates)
{
	vec_for_each(candidate, candidates)
		if (candidate->coroutine->frames.at[candidate->count - 1].outside)
			return true;
	return false;
}

/*
 * One candidate is running, but no return has shown which. So each candidate is split at the
 * running frame. The outer parts all wait for that frame to return. The inner parts, except for the
 * one that is running, stay suspended, and lose their callers and start times.
 */
static void split_candidates(const struct move *move, const candidates_t *candidates)
{
	struct coroutines *coroutines = move->thread->coroutines;
	VEC(struct coroutine) parts = { 0 };
	bool doubtful = any_is_outside(candidates);

	vec_for_each(candidate, candidates) {
		u64 copies = candidate->coroutine->copies;
		struct coroutine outer, inner;

		candidate->coroutine->copies = 1;
		inner = outer = coroutines_take(coroutines, candidate->coroutine);
		outer.copies = copies;
		inner.copies = copies - (candidate == candidates->at);
		if (inner.copies) {
			inner.frames = (frames_t){ 0 };
			vec_append(&inner.frames, outer.frames.at + candidate->count - 1,
				   outer.frames.count - candidate->count + 1);
			inner.frames.at->entry = ENTRY_UNSEEN;
			vec_for_each(frame, &inner.frames)
				frame->cut = true;
			if (doubtful && candidate->count > 1)
				lose_caller(move, &inner.frames,
					    &outer.frames.at[candidate->count - 2]);
			vec_push(&parts, inner);
		}
		outer.frames.count = candidate->count;
		outer.outer = true;
		vec_push(&parts, outer);
	}
	vec_for_each(part, &parts)
		coroutines_add(coroutines, *part);
	vec_free(&parts);
}

void resumption_settle(const struct move *move)
{
	struct resumption *resumption = move->thread->resumption;
	candidates_t *candidates = resumption ? &resumption->candidates : NULL;

	if (!resumption)
		return;
	vec_for_each(candidate, candidates)
		candidate->coroutine->claimant = NULL;
	if (candidates->count == 1) {
		adopt(move, candidates->at);
	} else {
		keep_returns(move);
		split_candidates(move, candidates);
	}
	resumption_free(move->thread);
}

bool resumption_settle_claim(struct stacks *stacks, const struct coroutine *coroutine)
{
	if (!coroutine->claimant)
		return false;
	resumption_settle(&(struct move){ .stacks = stacks, .thread = coroutine->claimant });
	return true;
}

static void settle_if_sure(const struct move *move)
{
	if (move->thread->resumption->candidates.count == 1 && is_list_sure(move))
		resumption_settle(move);
}

static void claim(const struct move *move, candidates_t candidates)
{
	struct stack_thread *thread = move->thread;

	thread->resumption = xnew(struct resumption);
	thread->resumption->candidates = candidates;
	thread->resumption->moment = (struct moment){ thread->now, thread->excluded };
	vec_for_each(candidate, &candidates)
		candidate->coroutine->claimant = thread;
}

/* The running frame is inside the selection if that of every candidate is. */
static void begin_running(const struct move *move, u64 start)
{
	frames_begin_inside(move, start);
	move_top(move)->outside &= any_is_outside(&move->thread->resumption->candidates);
}

void resumption_begin(const struct move *move, candidates_t candidates)
{
	claim(move, candidates);
	begin_running(move, move->thread->now);
	settle_if_sure(move);
}

static size_t fit_return(const struct candidate *candidate, u64 address)
{
	return frames_fit_return(&candidate->coroutine->frames, candidate->count, address);
}

static bool any_returns_to(const candidates_t *candidates, u64 address)
{
	vec_for_each(candidate, candidates)
		if (fit_return(candidate, address))
			return true;
	return false;
}

static void rule_out(candidates_t *candidates, u64 address)
{
	size_t kept = 0;

	vec_for_each(candidate, candidates) {
		candidate->count = fit_return(candidate, address);
		if (candidate->count)
			candidates->at[kept++] = *candidate;
		else
			candidate->coroutine->claimant = NULL;
	}
	candidates->count = kept;
}

static void follow_return(const struct move *move)
{
	struct stack_thread *thread = move->thread;
	const struct frame *outermost = thread->frames.at;
	u64 start = outermost->resumed ? thread->resumed : outermost->start;
	struct late_return late = { { thread->now, thread->excluded },
				    .outside = outermost->outside };

	late.tree = frames_leave_outermost(move);
	vec_push(&thread->resumption->returns, late);
	rule_out(&thread->resumption->candidates, move->address);
	begin_running(move, start);
	settle_if_sure(move);
}

static candidates_t find_outer_parts(const struct move *move)
{
	const struct coroutines *coroutines = move->thread->coroutines;
	candidates_t found = { 0 };

	for (size_t i = 0; i < coroutines->list.count; i++) {
		struct coroutine *each = coroutines->list.at[i];
		struct candidate candidate = { each, each->frames.count, each->frames.count };

		if (!each->outer || (each->thread != move->thread && !coroutines->migrate) ||
		    !fit_return(&candidate, move->address))
			continue;
		if (resumption_settle_claim(move->stacks, each)) {
			vec_free(&found);
			return find_outer_parts(move);
		}
		vec_push(&found, candidate);
	}
	return found;
}

/*
 * Whether a candidate cannot be checked, because its caller is unknown or it is a signal handler.
 */
static bool any_is_uncheckable(const candidates_t *candidates, u64 address)
{
	vec_for_each(candidate, candidates) {
		const frames_t *frames = &candidate->coroutine->frames;

		if (frames->at[frames_chain_base(frames, candidate->count)].entry != ENTRY_CALL &&
		    !fit_return(candidate, address))
			return true;
	}
	return false;
}

bool resumption_return(const struct move *move)
{
	struct stack_thread *thread = move->thread;
	candidates_t outer;

	if (thread->resumption) {
		candidates_t *candidates = &thread->resumption->candidates;
		bool uncheckable = any_is_uncheckable(candidates, move->address);

		if (!uncheckable && any_returns_to(candidates, move->address)) {
			follow_return(move);
			return true;
		}
		/* It was a coroutine that is not in the list. */
		if (!uncheckable)
			rule_out(candidates, move->address);
		resumption_settle(move);
	}
	if (frames_chain_base(&thread->frames, thread->frames.count) || thread->frames.at->first)
		return false;
	outer = find_outer_parts(move);
	if (!outer.count)
		return false;
	claim(move, outer);
	follow_return(move);
	return true;
}

bool resumption_jump(const struct move *move)
{
	const struct stack_thread *thread = move->thread;

	if (!thread->resumption || frames_chain_base(&thread->frames, thread->frames.count) ||
	    !any_returns_to(&thread->resumption->candidates, move->address))
		return false;
	follow_return(move);
	return true;
}
