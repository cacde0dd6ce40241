// SPDX-License-Identifier: MIT
#include "analysis/stacks/stacks.h"

#include <stdio.h>

#include "analysis/stacks/breaks.h"
#include "analysis/stacks/coroutines.h"
#include "analysis/stacks/effects.h"
#include "analysis/stacks/replay.h"
#include "analysis/stacks/resumption.h"
#include "analysis/stacks/steps.h"
#include "analysis/stacks/switches.h"

#define DURATION_BATCH 256

struct stack_track {
	struct stack_thread *running; /* @last, until a break or a change of thread; then NULL */
	struct stack_thread *last;
};

static void tell_slices(void *context, void *slices, size_t count)
{
	stacks_tell((struct stacks *)context, take_slices, slices, count);
}

void stacks_init(struct stacks *stacks, const struct trace_clock *clock,
		 struct executor *const *executor)
{
	*stacks = (struct stacks){
		.threads = TABLE(struct stack_thread, key),
		.processes = TABLE(struct coroutines, pid),
		.clock = clock,
		.durations = { .item_size = sizeof(struct new_duration),
			       DURATION_BATCH,
			       durations_add,
			       NULL,
			       executor },
		.slices = { .item_size = sizeof(struct slice),
			    SLICE_BATCH,
			    tell_slices,
			    stacks,
			    executor },
	};
	calls_init(&stacks->calls);
}

void stacks_listen(struct stacks *stacks, struct stack_listener listener)
{
	vec_push(&stacks->listeners, listener);
	if (listener.patient)
		return;
	stacks->slices.batch = 1;
	stacks->slices.executor = NULL;
}

/*
 * Nothing ran during a hold, so it is the idle time before @ticks. With a known clock, the recorded
 * length limits it.
 */
static void pass_hold(struct stacks *stacks, const struct track *track, u64 ticks)
{
	u64 now = stacks_time(stacks, ticks), latest = 0, length;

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

/* Called when the first thread begins to run. */
static void begin(struct stacks *stacks, const struct track *track, u64 ticks)
{
	relay_pass(&stacks->durations);
	relay_pass(&stacks->slices);
	stacks->first_tick = ticks;
	stacks->calls.filtered = track->source->filtered;
	stacks->ordered = track->time_quality != TIME_UNKNOWN;
	stacks->timed = !stacks->untimed && !stacks->no_durations && stacks->ordered;
	stacks->distinct &= stacks->timed;
	if (stacks->timed)
		stacks->calls.unit = stacks->clock->known ? UNIT_NANOSECONDS : UNIT_TICKS;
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
	struct thread_key key = track_thread_key(track);
	struct stack_thread *thread = table_find(&stacks->threads, &key);

	if (unlikely(track->held > stacks->held) &&
	    (stacks->timed || !stacks->threads.entries.count))
		pass_hold(stacks, track, ticks);
	if (thread)
		return thread;
	if (!stacks->threads.entries.count)
		begin(stacks, track, ticks);
	thread = table_get(&stacks->threads, &key);
	thread->index = stacks->threads.entries.count - 1;
	thread->cpu = track->source->cpu;
	thread->first = stacks->timed ? stacks_time(stacks, ticks) : 0;
	thread->broken = true;
	thread->gaps_seen = stacks->gaps;
	thread->losses_seen = track->losses;
	join_process(stacks, thread, track->runner.thread);
	return thread;
}

static void tell_gap(const struct move *move, enum gap_reason reason)
{
	relay_wait(&move->stacks->slices);
	stacks_tell(move->stacks, take_gap, move->thread, reason);
}

static bool follows_gap(const struct stacks *stacks, const struct stack_thread *thread)
{
	return thread->lost || thread->gaps_seen != stacks->gaps;
}

static void cross_gap(const struct move *move)
{
	struct stacks *stacks = move->stacks;
	struct stack_thread *thread = move->thread;
	bool selected = stack_thread_is_selected(stacks, thread);

	if (thread->lost_user || stacks->user_gap > thread->gaps_seen) {
		step_lose(move, true);
		coroutines_lose(thread->coroutines);
	} else if (address_is_kernel(move->address) ||
		   (thread->frames.count && address_is_kernel(move_top(move)->low))) {
		step_lose(move, false);
	}
	if (thread->instructions && selected)
		tell_gap(move, thread->lost ? thread->reason : stacks->reason);
}

/* How a thread's stack gets from its last instruction to its next. */
enum arrival {
	ARRIVAL_BY_STEP,
	ARRIVAL_AFTER_BREAK,  /* it survives if the address fits */
	ARRIVAL_INSIDE_CALL,  /* see break_enter() */
	ARRIVAL_FROM_OUTSIDE, /* untraced code has called a function in the filter */
};

/* Takes from the stack what does not survive since the thread's last instruction. */
static enum arrival cross(const struct move *move, const struct track *track)
{
	struct stacks *stacks = move->stacks;
	struct stack_thread *thread = move->thread;

	if (follows_gap(stacks, thread)) {
		cross_gap(move);
		return ARRIVAL_AFTER_BREAK;
	}
	if (!thread->broken)
		return thread->frames.count ? ARRIVAL_BY_STEP : ARRIVAL_AFTER_BREAK;
	if (track->losses > thread->losses_seen) {
		if (track->source->filtered)
			step_lose(move, true);
		return ARRIVAL_AFTER_BREAK;
	}
	if (break_enter(move, ROLE_SWAP)) {
		if (stack_thread_is_selected(stacks, thread))
			tell_gap(move, GAP_SWAP);
		return ARRIVAL_INSIDE_CALL;
	}
	if (track->source->follows && thread->drops_seen == stacks->drops &&
	    break_enter(move, ROLE_SCHEDULE))
		return ARRIVAL_INSIDE_CALL;
	if (track->source->filtered && !thread->frames.count && place_is_start(move_place(move)))
		return ARRIVAL_FROM_OUTSIDE;
	return ARRIVAL_AFTER_BREAK;
}

static void follow_arrival(const struct move *move, enum arrival arrival)
{
	if (arrival == ARRIVAL_BY_STEP)
		step_follow(move);
	else if (arrival == ARRIVAL_AFTER_BREAK)
		step_follow_break(move);
	else if (arrival == ARRIVAL_INSIDE_CALL)
		break_leave(move);
	else
		frames_begin_call(move, move_place(move));
}

/*
 * Returns the time at which the thread goes on. The listeners hear of the break before a gap in it
 * changes the stack, so that they see the frames that waited.
 */
static u64 pass_break(struct stacks *stacks, const struct stack_thread *thread,
		      const struct track *track, u64 ticks)
{
	u64 until = max(thread->now, stacks_time(stacks, ticks));
	bool leaves_selection = track->outside && !thread->excluded;

	if (stacks->listeners.count && thread->instructions && until > thread->now &&
	    !leaves_selection)
		waits_pass(stacks, thread, until);
	return until;
}

/* Finds the track's thread, and brings its stack to @address. */
static struct stack_thread *arrive(struct stacks *stacks, const struct track *track, u64 address,
				   u64 ticks)
{
	struct stack_track *state = &stacks->tracks.at[track->index];
	struct stack_thread *thread = thread_of(stacks, track, ticks);
	struct move move = { stacks, thread, &track->runner.code, address };
	enum arrival arrival;
	u64 until = 0;

	thread->thread = track->runner.thread ?: thread->thread;
	thread->latest_cpu = track->source->cpu;
	thread->broken |= thread != state->last || follows_gap(stacks, thread);
	if (stacks->timed && thread->broken)
		until = pass_break(stacks, thread, track, ticks);
	arrival = cross(&move, track);
	/* A call that ends with the selection's last instruction is still whole. */
	thread->leaving = track->outside;
	if (unlikely(track->outside) && thread->broken)
		frames_exclude(&move);
	thread->now = max(thread->now, until);
	if (unlikely(thread->excluded) && !track->outside)
		frames_include(&move);
	follow_arrival(&move, arrival);
	if (unlikely(track->outside))
		frames_exclude(&move);
	thread->step = STEP_ON;
	thread->broken = thread->lost = thread->lost_user = false;
	thread->gaps_seen = stacks->gaps;
	thread->drops_seen = stacks->drops;
	thread->losses_seen = max(thread->losses_seen, track->losses);
	return state->running = state->last = thread;
}

/* Begins an event whose first instruction is at @address. */
static inline void begin_blocks(struct progress *progress, struct stacks *stacks,
				const struct event *event, u64 address)
{
	const struct track *track = event->track;
	const struct time_point *points = event->kind == EVENT_RANGE ? NULL : track->points;
	struct stack_thread *thread = stacks->tracks.at[track->index].running;

	if (unlikely(!thread || thread->excluded != track->outside))
		thread = arrive(stacks, track, address, event_start_time(event));
	*progress = (struct progress){ stacks, thread, thread->instructions, .ticks = track->time };
	if (points && stacks->timed)
		progress_set_point(progress, points);
}

static void add_run(struct stacks *stacks, const struct event *event, u64 atoms, u32 count)
{
	struct progress progress;

	begin_blocks(&progress, stacks, event, block_start(event->block));
	run_follow(&progress, (struct block_run){ event->block, atoms, count });
}

static void add_paths(struct stacks *stacks, const struct event *event)
{
	struct progress progress;

	begin_blocks(&progress, stacks, event, event->value);
	replay_paths(&progress, event);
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
	thread->interrupted = event->exception_class == EXCEPTION_IS_INTERRUPT;
	thread->next = NO_ADDRESS;
}

/* A gap that belongs to no particular source may hide any thread. */
static void lose_all(struct stacks *stacks, const struct gap *gap)
{
	stacks->reason = gap->reason;
	stacks->gaps++;
	if (!gap_hides_only_kernel(gap))
		stacks->user_gap = stacks->gaps;
	vec_for_each(state, &stacks->tracks)
		state->running = NULL;
}

static bool is_same_thread(const struct stack_thread *thread, const struct runner *runner)
{
	return thread->key.tid == runner->tid && thread->thread == runner->thread;
}

static void add_break(struct stacks *stacks, struct stack_track *state, const struct event *event)
{
	struct stack_thread *thread = state->last;

	if (event->kind == EVENT_GAP)
		stacks->drops += !event->gap->has_address;
	else if (event->track->source->filtered && thread && !thread->broken && !thread->lost)
		break_leave_filter(&(struct move){ .stacks = stacks, .thread = thread });
	state->running = NULL;
	if (thread && event->kind == EVENT_STOP) {
		thread->broken = true;
	} else if (thread && (!thread->broken || thread->key.tid == event->track->runner.tid)) {
		/* Otherwise the thread had left this CPU, and the gap belongs to the next one. */
		thread->lost = true;
		thread->lost_user |= !gap_hides_only_kernel(event->gap);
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
		add_break(stacks, state, event);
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

	if (unlikely(event->kind == EVENT_WAIT)) {
		if (stacks->listeners.count && !stacks->untimed)
			waits_add(&stacks->waits, event->wait);
		return;
	}
	if (unlikely(!event->track)) {
		/* A swap affects only the threads whose trace stops for it. */
		if (event->gap->reason != GAP_SAMPLES_LOST && event->gap->reason != GAP_SWAP)
			lose_all(stacks, event->gap);
		return;
	}
	(void)vec_grow_to(&stacks->tracks, event->track->index);
	if (event->kind == EVENT_RUN)
		add_run(stacks, event, event->value, event->number);
	else if (event->kind == EVENT_PATHS)
		add_paths(stacks, event);
	else if (event->kind != EVENT_RANGE)
		add_other(stacks, event);
	else if (!event->suspect)
		add_run(stacks, event, event->taken, 1);
}

const struct stack_thread *stacks_thread(const struct stacks *stacks, const struct runner *runner)
{
	struct thread_key key = thread_key_of(runner, 0);

	return table_find(&stacks->threads, &key);
}

const struct stack_thread *stacks_running(const struct stacks *stacks, const struct track *track)
{
	return track->index < stacks->tracks.count ? stacks->tracks.at[track->index].last : NULL;
}

const char *stack_thread_label(const struct stack_thread *thread, char text[THREAD_LABEL_MAX])
{
	if (thread->key.tid <= 0 && thread->cpu != NO_CPU)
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

		step_finish(&move);
		step_end(&move);
		vec_free(&thread->frames);
	}
	relay_flush(&stacks->slices);
	relay_flush(&stacks->durations);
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
	within_free(&stacks->within);
	waits_free(&stacks->waits);
	relay_free(&stacks->durations);
	relay_free(&stacks->slices);
	effects_free(stacks->effects);
	calls_free(&stacks->calls);
}
