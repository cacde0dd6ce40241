// SPDX-License-Identifier: MIT
#include "analysis/stacks/stacks.h"

#include <stdio.h>

#include "analysis/stacks/coroutines.h"
#include "analysis/stacks/resumption.h"
#include "analysis/stacks/steps.h"
#include "analysis/stacks/switches.h"

struct stack_track {
	struct stack_thread *running; /* @last, until a break or a change of thread; then NULL */
	struct stack_thread *last;
};

void stacks_init(struct stacks *stacks, const struct trace_clock *clock)
{
	*stacks = (struct stacks){ .threads = TABLE(struct stack_thread, birth),
				   .processes = TABLE(struct coroutines, pid),
				   .clock = clock };
	calls_init(&stacks->calls);
}

static u64 time_of(const struct stacks *stacks, u64 ticks)
{
	u64 time = trace_time(stacks->clock, ticks);

	if (stacks->distinct && !stacks->clock->known)
		time = (ticks - min(ticks, stacks->first_tick)) * FINE_TICKS;
	return time - min(time, stacks->calls.held);
}

/*
 * Nothing ran during a hold, so it is the idle time before @ticks. With a known clock, the recorded
 * length limits it.
 */
static void pass_hold(struct stacks *stacks, const struct track *track, u64 ticks)
{
	u64 now = time_of(stacks, ticks), latest = 0, length;

	vec_for_each(state, &stacks->tracks)
		if (state->last)
			latest = max(latest, state->last->now);
	length = latest ? now - min(now, latest) : 0;
	if (stacks->clock->known)
		length = min(length, track->held - stacks->held);
	stacks->calls.held += length;
	vec_push(&stacks->calls.holds, (struct hold){ now - length, stacks->calls.held });
	stacks->held = track->held;
}

static void choose_unit(struct stacks *stacks, const struct track *track, u64 ticks)
{
	stacks->first_tick = ticks;
	stacks->ordered = track->time_quality != TIME_UNKNOWN;
	stacks->timed = !stacks->untimed && stacks->ordered;
	stacks->distinct &= stacks->timed;
	if (stacks->timed)
		stacks->calls.unit = stacks->clock->known ? UNIT_NANOSECONDS : UNIT_TICKS;
}

static struct stack_thread key_of(const struct runner *runner, u32 source)
{
	if (runner->tid <= 0)
		return (struct stack_thread){ .tid = runner->tid, .source = source };
	return (struct stack_thread){ .tid = runner->tid,
				      .birth = runner->thread ? runner->thread->birth : 0 };
}

static void join_process(struct stacks *stacks, struct stack_thread *thread,
			 const struct thread *known)
{
	s32 pid = known ? known->pid : NO_TID;

	thread->coroutines = table_get(&stacks->processes, &pid);
	/* The ID of a process can be reused too. */
	if (known && known->tid == pid && thread->coroutines->leader != known->birth) {
		if (thread->coroutines->leader)
			switch_forget(stacks, thread->coroutines);
		thread->coroutines->leader = known->birth;
	}
}

static struct stack_thread *thread_of(struct stacks *stacks, const struct track *track, u64 ticks)
{
	struct stack_thread key = key_of(&track->runner, track->index);
	struct stack_thread *thread = table_find(&stacks->threads, &key);

	if (unlikely(track->held > stacks->held) &&
	    (stacks->timed || !stacks->threads.entries.count))
		pass_hold(stacks, track, ticks);
	if (thread)
		return thread;
	if (!stacks->threads.entries.count)
		choose_unit(stacks, track, ticks);
	thread = table_get(&stacks->threads, &key);
	thread->index = stacks->threads.entries.count - 1;
	thread->cpu = track->source->cpu;
	thread->first = stacks->timed ? time_of(stacks, ticks) : 0;
	thread->broken = true;
	thread->gaps_seen = stacks->gaps;
	join_process(stacks, thread, track->runner.thread);
	return thread;
}

static void cross_gap(const struct move *move)
{
	struct stacks *stacks = move->stacks;
	struct stack_thread *thread = move->thread;

	if (thread->lost_user || stacks->user_gap > thread->gaps_seen) {
		step_lose(move, true);
		coroutines_lose(thread->coroutines);
	} else if (address_is_kernel(move->address) ||
		   (thread->frames.count && address_is_kernel(move_top(move)->low))) {
		step_lose(move, false);
	}
	thread->broken = true;
	if (thread->instructions)
		stacks_tell(stacks, take_gap, thread,
			    thread->lost ? thread->reason : stacks->reason);
}

/* Finds the track's thread, and brings its stack to @address. */
static struct stack_thread *arrive(struct stacks *stacks, const struct track *track, u64 address,
				   u64 ticks)
{
	struct stack_track *state = &stacks->tracks.at[track->index];
	struct stack_thread *thread = thread_of(stacks, track, ticks);
	struct move move = { stacks, thread, &track->runner.code, address };

	thread->thread = track->runner.thread ?: thread->thread;
	thread->broken |= thread != state->last;
	if (thread->lost || thread->gaps_seen != stacks->gaps)
		cross_gap(&move);
	if (stacks->timed && thread->broken)
		thread->now = max(thread->now, time_of(stacks, ticks));
	if (thread->broken || !thread->frames.count)
		step_follow_break(&move);
	else
		step_follow(&move);
	thread->step = STEP_ON;
	thread->broken = thread->lost = thread->lost_user = false;
	thread->gaps_seen = stacks->gaps;
	return state->running = state->last = thread;
}

static inline void spend(const struct stacks *stacks, struct stack_thread *thread,
			 struct frame *top, u64 instructions, u64 end)
{
	top->node->self += instructions;
	top->resume = end;
	thread->instructions += instructions;
	if (!stacks->timed)
		thread->now += instructions;
}

/*
 * Accounts for a block that crosses function boundaries. Returns the instructions in its last part.
 */
static u64 spend_parts(struct move *move, const struct block *block)
{
	struct stack_thread *thread = move->thread;
	u64 left = block->instructions;

	for (struct frame *top; (top = vec_last(&thread->frames))->high < block_end(block);) {
		const struct mapping *mapping = code_mapping(block->code, move->address, NULL);
		size_t size;
		const u8 *code = mapping ? mapping_code(mapping, move->address, &size) : NULL;
		u64 part;

		if (!code || top->high <= move->address)
			break;
		part = insn_count(code_isa(block->code, block->pc), code,
				  min(size, top->high - move->address));
		spend(move->stacks, thread, top, min(part, left), top->high);
		left -= min(part, left);
		move->address = top->high;
		thread->step = STEP_ON;
		step_follow(move);
	}
	return left;
}

static inline enum step step_of(const struct block *block, bool taken)
{
	static const u8 steps[][2] = {
		[INSN_JUMP] = { STEP_JUMP, STEP_INDIRECT_JUMP },
		[INSN_CALL] = { STEP_CALL, STEP_CALL },
		[INSN_RETURN] = { STEP_RETURN, STEP_RETURN },
		[INSN_EXCEPTION_RETURN] = { STEP_EXCEPTION_RETURN, STEP_EXCEPTION_RETURN },
	};
	/* A conditional jump matters only if it leaves the function, which its target shows. */
	bool plain = block->conditional & !block->indirect & (block->kind == INSN_JUMP);

	return steps[block->kind][block->indirect] & -(taken & block->branch & !plain);
}

/* Accounts for @block, and returns the step that leaves it. */
static __always_inline enum step take_block(struct stacks *stacks, struct stack_thread *thread,
					    const struct block *block, bool taken)
{
	struct move move = { stacks, thread, block->code, block_start(block) };
	struct frame *top = vec_last(&thread->frames);
	u64 end = block_end(block), left = block->instructions;

	if (thread->step != STEP_ON || move.address < top->low || end > top->high) {
		step_follow(&move);
		if (unlikely(end > vec_last(&thread->frames)->high))
			left = spend_parts(&move, block);
		top = vec_last(&thread->frames);
	}
	spend(stacks, thread, top, left, end);
	if (unlikely(block->sp_effect))
		switch_note_block(top, block);
	return step_of(block, taken);
}

/* Interpolates the time, assuming that instructions are spread evenly over the run. */
static u64 time_within(const struct track *track, u64 done)
{
	if (done >= track->run_instructions || track->time <= track->run_start)
		return track->time;
	return track->run_start +
	       (u64)((double)(track->time - track->run_start) * done / track->run_instructions);
}

/* Most blocks stay in their function and need no time, so the inner loop only sums them. */
static void add_run(struct stacks *stacks, const struct track *track, const struct block *block,
		    u64 atoms, u32 count)
{
	struct stack_thread *thread = stacks->tracks.at[track->index].running;
	u64 before;

	if (unlikely(!thread))
		thread = arrive(stacks, track, block_start(block), time_within(track, 0));
	for (before = thread->instructions;; block = block->next[atoms & 1], atoms >>= 1) {
		enum step step = take_block(stacks, thread, block, atoms & 1);
		struct frame *top = vec_last(&thread->frames);
		u64 sum = 0;

		while (--count &&
		       (step == STEP_ON || (step == STEP_JUMP && top->function->symbol))) {
			const struct block *next = block->next[atoms & 1];

			if (block_start(next) < top->low || block_end(next) > top->high ||
			    next->sp_effect)
				break;
			block = next;
			atoms >>= 1;
			sum += block->instructions;
			step = step_of(block, atoms & 1);
		}
		spend(stacks, thread, top, sum, block_end(block));
		thread->step = step;
		if (stacks->timed) {
			u64 time =
				time_of(stacks, time_within(track, thread->instructions - before));

			thread->now = max(thread->now, time);
		}
		if (!count)
			break;
	}
	thread->next =
		(atoms & block->indirect) ? NO_ADDRESS : block_successor(block, atoms & 1) & ~THUMB;
}

static void add_exception(struct stacks *stacks, const struct event *event)
{
	const struct track *track = event->track;
	struct stack_thread *thread = stacks->tracks.at[track->index].running;
	u64 address = event->value & ~THUMB;
	struct insn insn;

	if (event->value == NO_ADDRESS)
		address = thread ? thread->next : NO_ADDRESS;
	/* An M-profile core may go from one handler straight to the next. */
	if (address == NO_ADDRESS && thread && thread->step == STEP_EXCEPTION_RETURN)
		step_leave_handler(&(struct move){ .stacks = stacks, .thread = thread });
	if (!thread &&
	    (address == NO_ADDRESS || !code_insn(&track->runner.code, event->value, &insn)))
		return;
	/*
	 * An exception that ends a range early, or follows a system call, is in the same function.
	 */
	if (address != NO_ADDRESS &&
	    (!thread || thread->step != STEP_ON || address != vec_last(&thread->frames)->resume)) {
		thread = arrive(stacks, track, address, track->time);
		vec_last(&thread->frames)->resume = address;
	}
	thread->step = STEP_EXCEPTION;
	thread->next = NO_ADDRESS;
}

/* Where code is missing or wrong, the trace still shows the way back to user space. */
static bool hides_only_kernel(const struct gap *gap)
{
	return gap->reason == GAP_SWAP || (gap->has_address && address_is_kernel(gap->address));
}

/* A gap that belongs to no particular source may hide any thread. */
static void lose_all(struct stacks *stacks, const struct gap *gap)
{
	stacks->reason = gap->reason;
	stacks->gaps++;
	if (!hides_only_kernel(gap))
		stacks->user_gap = stacks->gaps;
	vec_for_each(state, &stacks->tracks)
		state->running = NULL;
}

static bool is_same_thread(const struct stack_thread *thread, const struct runner *runner)
{
	return thread->tid == runner->tid && thread->thread == runner->thread;
}

static void add_break(struct stack_track *state, const struct event *event)
{
	struct stack_thread *thread = state->last;

	state->running = NULL;
	if (thread && event->kind == EVENT_STOP) {
		thread->broken = true;
	} else if (thread && (!thread->broken || thread->tid == event->track->runner.tid)) {
		/* Otherwise the thread had left this CPU, and the gap belongs to the next one. */
		thread->lost = true;
		thread->lost_user |= !hides_only_kernel(event->gap);
		thread->reason = event->gap->reason;
	}
}

/*
 * In A64 the encoding always identifies an exception return. The event is ignored there, because
 * the last branch may be one that a probe replaced and the kernel simulated before it returned.
 */
static bool may_be_exception_return(const struct stack_thread *thread, const struct event *event)
{
	return thread->step != STEP_ON && thread->step != STEP_EXCEPTION &&
	       !event->track->runner.code.aarch64;
}

static void add_other(struct stacks *stacks, const struct event *event)
{
	struct stack_track *state = &stacks->tracks.at[event->track->index];
	struct stack_thread *thread = state->running;

	if (event->kind == EVENT_EXCEPTION)
		add_exception(stacks, event);
	else if (event->kind == EVENT_STOP || event->kind == EVENT_GAP)
		add_break(state, event);
	else if (!thread)
		return;
	else if (event->kind == EVENT_TARGET && thread->next == NO_ADDRESS)
		thread->next = event->value & ~THUMB;
	else if (event->kind == EVENT_CONTEXT && !is_same_thread(thread, &event->track->runner))
		state->running = NULL;
	else if (event->kind == EVENT_EXCEPTION_RETURN && may_be_exception_return(thread, event))
		thread->step = STEP_EXCEPTION_RETURN;
}

void stacks_add(void *context, const struct event *event)
{
	struct stacks *stacks = context;

	if (unlikely(!event->track)) {
		if (event->gap->reason != GAP_SAMPLES_LOST)
			lose_all(stacks, event->gap);
		return;
	}
	(void)vec_grow_to(&stacks->tracks, event->track->index);
	if (event->kind == EVENT_RUN)
		add_run(stacks, event->track, event->block, event->value, event->number);
	else if (event->kind != EVENT_RANGE)
		add_other(stacks, event);
	else if (!event->suspect)
		add_run(stacks, event->track, event->block, event->taken, 1);
}

const struct stack_thread *stacks_thread(const struct stacks *stacks, const struct runner *runner)
{
	struct stack_thread key = key_of(runner, 0);

	return table_find(&stacks->threads, &key);
}

const char *stack_thread_label(const struct stack_thread *thread, char text[THREAD_LABEL_MAX])
{
	if (thread->tid <= 0 && thread->cpu != NO_CPU)
		snprintf(text, THREAD_LABEL_MAX, "CPU %d", thread->cpu);
	else if (thread->thread && *thread->thread->name)
		snprintf(text, THREAD_LABEL_MAX, "%s", thread->thread->name);
	else
		snprintf(text, THREAD_LABEL_MAX, "unnamed");
	return text;
}

void stacks_end(struct stacks *stacks)
{
	struct stack_thread *thread;

	table_for_each(thread, &stacks->threads) {
		struct move move = { .stacks = stacks, .thread = thread };

		step_lose(&move, true);
		step_end(&move);
		vec_free(&thread->frames);
	}
	vec_free(&stacks->tracks);
}

void stacks_free(struct stacks *stacks)
{
	struct coroutines *coroutines;
	struct stack_thread *thread;

	table_for_each(coroutines, &stacks->processes)
		coroutines_free(coroutines);
	table_clear(&stacks->processes);
	table_for_each(thread, &stacks->threads) {
		resumption_free(thread);
		vec_for_each(frames, &thread->aside)
			vec_free(frames);
		vec_free(&thread->aside);
		vec_free(&thread->frames);
	}
	table_clear(&stacks->threads);
	vec_free(&stacks->tracks);
	vec_free(&stacks->listeners);
	calls_free(&stacks->calls);
}
