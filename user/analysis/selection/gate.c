// SPDX-License-Identifier: MIT
#include "analysis/selection/gate.h"

#include <errno.h>

#include "analysis/leaf_callers.h"
#include "analysis/selection/inventory.h"
#include "analysis/splitter.h"
#include "analysis/stacks/stacks.h"

struct gate_track {
	struct listed_thread *thread; /* that ran last; or NULL */
	bool has_ids;		      /* its CPU, process and thread are selected */
	bool selected;		      /* its last event was */
};

struct gate {
	struct pass *pass;
	const struct selection *selection;
	struct stacks *stacks; /* NULL if nothing needs them */
	struct gate_output output;
	struct inventory inventory;
	struct leaf_callers leaf_callers;
	u64 cut_chains; /* of samples that were left out, and may yet be within the function */
	VEC(struct gate_track) tracks;
	struct number_span counts, nanoseconds;
	bool ignores_timestamps; /* the chosen times are positions in a thread */
	bool passed;
};

struct gate *gate_open(struct pass *pass, struct gate_output output)
{
	const struct selection *selection = &pass->selection;
	struct gate *gate = xnew(struct gate);

	*gate = (struct gate){ pass, selection, .output = output,
			       .counts = selection_counts(selection) };
	gate->ignores_timestamps = selection->untimed && selection->tids.count &&
				   gate->counts.first <= gate->counts.last;
	if (pass->follows_stacks || selection->within.function)
		gate->stacks = pass->stacks;
	if (selection->within.function)
		within_begin(gate->stacks, &selection->within);
	inventory_init(&gate->inventory, selection);
	return gate;
}

void gate_close(struct gate *gate)
{
	if (!gate)
		return;
	inventory_free(&gate->inventory);
	leaf_callers_free(&gate->leaf_callers);
	vec_free(&gate->tracks);
	free(gate);
}

static bool has_ids(const struct selection *selection, s32 cpu, s32 pid, s32 tid)
{
	return span_list_has(&selection->cpus, cpu) && span_list_has(&selection->pids, pid) &&
	       span_list_has(&selection->tids, tid);
}

static struct number_span chosen_times(struct gate *gate, enum time_unit unit, u64 time)
{
	if (unit != UNIT_NANOSECONDS)
		return gate->counts;
	if (!gate->nanoseconds.last)
		gate->nanoseconds = selection_nanoseconds(gate->selection, time);
	return gate->nanoseconds;
}

/* How much of the @times, of the ends of an event's ranges, is chosen. */
enum overlap {
	OVERLAP_NONE,
	OVERLAP_SOME,
	OVERLAP_ALL
};

static enum overlap overlap_of(struct gate *gate, enum time_unit unit, struct number_span times,
			       bool ran)
{
	struct number_span chosen = chosen_times(gate, unit, times.first);
	enum overlap overlap = OVERLAP_SOME;

	/* Instructions are counted after they ran, so the one at START is before the span. */
	if (unit == UNIT_INSTRUCTIONS)
		chosen.first += chosen.first < UINT64_MAX;
	if (number_span_has(chosen, times.first) && number_span_has(chosen, times.last))
		overlap = OVERLAP_ALL;
	else if (max(times.first, chosen.first) > min(times.last, chosen.last))
		overlap = OVERLAP_NONE;
	if (ran)
		inventory_add_times(&gate->inventory, unit, times, overlap == OVERLAP_ALL);
	return overlap;
}

static bool is_timed(const struct gate *gate, const struct track *track)
{
	return track->time_quality != TIME_UNKNOWN && !gate->ignores_timestamps;
}

static enum overlap time_overlap(struct gate *gate, const struct listed_thread *thread,
				 const struct event *event)
{
	const struct trace_clock *clock = &gate->pass->input->clock;
	u64 instructions = event_instructions(event), count, start, end;
	const struct track *track = event->track;

	if (!gate->selection->time)
		return OVERLAP_ALL;
	if (is_timed(gate, track)) {
		start = trace_time(clock, event_start_time(event));
		end = trace_time(clock, track->time);
		return overlap_of(gate, clock->known ? UNIT_NANOSECONDS : UNIT_TICKS,
				  (struct number_span){ min(start, end), end }, instructions);
	}
	if ((source_has_timestamps(track->source) && !gate->ignores_timestamps) ||
	    !gate->selection->tids.count ||
	    !span_list_has(&gate->selection->tids, track->runner.tid))
		return OVERLAP_NONE;
	count = thread->instructions + instructions;
	start = min(thread->instructions + 1, count);
	return overlap_of(gate, UNIT_INSTRUCTIONS, (struct number_span){ start, count },
			  instructions);
}

static void leave(struct gate *gate, const struct track *track)
{
	struct gate_track *state = &gate->tracks.at[track->index];

	if (state->selected)
		gate->output.stop(gate->output.context,
				  &(struct event){ EVENT_STOP, .track = track });
	state->selected = false;
}

/* This is an event_fn for events whose track says whether they are selected. */
static void send(void *context, const struct event *event)
{
	struct gate *gate = context;
	bool selected = !event->track->outside;

	if (selected)
		gate->tracks.at[event->track->index].selected = true;
	else
		leave(gate, event->track);
	gate->passed |= selected && BIT(event->kind) & RANGE_EVENTS;
	gate->output.take(gate->output.context, event, selected);
}

/* The stacks have listed the parts of @event that are outside the selected calls. */
static void send_pieces(struct gate *gate, const struct event *event, u64 first)
{
	struct splitter splitter;

	splitter_init(&splitter, event, true);
	vec_for_each(span, &gate->stacks->within.skipped) {
		splitter_advance(&splitter, span->start - first, send, gate);
		splitter.track.outside = true;
		leave(gate, &splitter.track);
		splitter_advance(&splitter, span->end - first,
				 gate->output.wants_outside ? send : NULL, gate);
		splitter.track.outside = false;
	}
	splitter_advance(&splitter, event_instructions(event), send, gate);
}

/* @track belongs to @event, which the stacks have seen and the rest of the selection has. */
static void send_within(struct gate *gate, const struct event *event, struct track *track)
{
	const struct stack_thread *thread = stacks_running(gate->stacks, track);
	struct within *within = &gate->stacks->within;
	u64 instructions = event_instructions(event);
	const struct skipped_span *span = within->skipped.count ? within->skipped.at : NULL;

	if (!instructions) {
		track->outside = !thread || !stack_thread_is_selected(gate->stacks, thread);
		send(gate, event);
	} else if (!span || span->end - span->start == instructions) {
		track->outside = span;
		send(gate, event);
	} else {
		send_pieces(gate, event, thread->instructions - instructions);
	}
	within->skipped.count = 0;
}

static struct gate_track *state_of(struct gate *gate, const struct event *event)
{
	const struct track *track = event->track;
	struct gate_track *state = vec_grow_to(&gate->tracks, track->index);
	const struct runner *runner = &track->runner;

	if (state->thread && state->thread->key.tid == runner->tid &&
	    state->thread->thread == runner->thread)
		return state;
	state->thread = inventory_thread(&gate->inventory, track_thread_key(track), runner->thread);
	state->has_ids = has_ids(gate->selection, track->source->cpu,
				 runner->thread ? runner->thread->pid : NO_TID, runner->tid);
	return state;
}

static void take_trace(void *context, const struct event *event);

/* Only a choice by instructions can begin or end inside a range. @before is its thread's count. */
static void split_range(struct gate *gate, const struct event *event, u64 before)
{
	u64 edge = gate->counts.first > before ? gate->counts.first : gate->counts.last;
	struct splitter splitter;

	splitter_init(&splitter, event, false);
	splitter_advance(&splitter, edge - before, take_trace, gate);
	splitter_advance(&splitter, event_instructions(event), take_trace, gate);
}

static void take_trace(void *context, const struct event *event)
{
	struct gate *gate = context;
	struct gate_track *state = state_of(gate, event);
	enum overlap overlap = time_overlap(gate, state->thread, event);
	u64 instructions = event_instructions(event);
	struct track track = *event->track;
	struct event marked = *event;

	if (overlap == OVERLAP_SOME) {
		if (event->kind == EVENT_RANGE && !is_timed(gate, &track))
			split_range(gate, event, state->thread->instructions);
		else
			event_split(event, take_trace, gate);
		return;
	}
	state->thread->instructions += instructions;
	if (instructions)
		inventory_add_cpu(&gate->inventory, track.source->cpu);
	track.outside = !state->has_ids || overlap == OVERLAP_NONE;
	marked.track = &track;
	if (gate->stacks)
		stacks_add(gate->stacks, &marked);
	if (gate->stacks && gate->selection->within.function && !track.outside)
		send_within(gate, &marked, &track);
	else
		send(gate, &marked);
}

static bool is_watched(struct gate *gate, const struct sample *sample, u64 address)
{
	struct code code = { .spaces = { sample->view.user, sample->view.kernel } };
	const struct place *place =
		stack_functions_place(&gate->stacks->calls.stack_functions, &code, address);

	return place->function && place->function->watched;
}

/* A sample is in a call by the trace's stacks if there is a trace, and otherwise by its chain. */
static bool is_sample_within(struct gate *gate, const struct sample *sample)
{
	struct runner runner = { .thread = sample->view.thread, .tid = sample->tid };
	const struct stack_thread *thread = stacks_thread(gate->stacks, &runner);
	const call_chain *chain;

	if (gate->pass->input->has_trace)
		return thread && stack_thread_is_selected(gate->stacks, thread);
	if (gate->selection->within.which)
		return false;
	chain = leaf_callers_correct(&gate->leaf_callers, gate->pass->input, sample);
	vec_for_each(caller, chain)
		if (is_watched(gate, sample, *caller - 1))
			return true;
	return is_watched(gate, sample, sample->address);
}

/* @time is in nanoseconds, or zero if it is not known. */
static bool has_time(struct gate *gate, u64 time, bool ran)
{
	return !gate->selection->time ||
	       (time &&
		overlap_of(gate, UNIT_NANOSECONDS, (struct number_span){ time, time }, ran));
}

static bool has_sample(struct gate *gate, const struct sample *sample)
{
	struct runner runner = { .thread = sample->view.thread, .tid = sample->tid };
	bool selected = has_time(gate, sample->time, true) &&
			has_ids(gate->selection, sample->cpu, sample->pid, sample->tid);

	inventory_thread(&gate->inventory, thread_key_of(&runner, 0), runner.thread)->samples++;
	inventory_add_cpu(&gate->inventory, sample->cpu);
	gate->inventory.has_chains |= sample->caller_count || sample->chain_cut;
	if (selected && gate->selection->within.function) {
		selected = is_sample_within(gate, sample);
		gate->cut_chains += !selected && sample->chain_cut && !gate->pass->input->has_trace;
	}
	gate->passed |= selected;
	return selected;
}

/* A gap that has no track is in every selection, because it may have hidden any part. */
static bool has_other(struct gate *gate, const struct event *event)
{
	const struct context_switch *change = event->context_switch;

	if (event->kind == EVENT_SAMPLE)
		return has_sample(gate, event->sample);
	if (event->kind == EVENT_SWITCH)
		return has_time(gate, change->time, false) &&
		       has_ids(gate->selection, change->cpu, change->pid, change->tid);
	if (gate->stacks)
		stacks_add(gate->stacks, event);
	return true;
}

/* After the only selected call, the trace can still show who called its outermost known caller. */
static bool is_over(const struct gate *gate)
{
	const struct stack_thread *thread = gate->stacks ? gate->stacks->within.left : NULL;
	const struct stack_function *outermost;

	if (!thread || !gate->selection->within.which)
		return false;
	if (!gate->pass->follows_stacks)
		return true;
	outermost = thread->frames.count ? thread->frames.at->function : NULL;
	return outermost && stack_functions_is_entry_point(&gate->stacks->calls.stack_functions,
							   outermost->image, outermost->start);
}

bool gate_take(struct gate *gate, const struct event *event)
{
	if (event->track)
		take_trace(gate, event);
	else
		gate->output.take(gate->output.context, event, has_other(gate, event));
	return !is_over(gate);
}

int gate_check(const struct gate *gate, struct error *err)
{
	if (gate->cut_chains)
		losses_add(gate->pass->losses,
			   &(struct gap){ GAP_CHAIN_CUT, NO_CPU, .samples = gate->cut_chains });
	if (gate->passed && gate->selection->within.function && !pass_saw_ranges(gate->pass) &&
	    !gate->inventory.has_chains)
		notify(gate->pass->input->options->notice,
		       "these samples have no call chains, so --within leaves out the callees of %s",
		       gate->selection->within.function);
	if (gate->passed || !gate->inventory.cpus.count)
		return 0;
	inventory_explain(&gate->inventory, gate->pass, err);
	err->code = ENOENT;
	return -1;
}
