// SPDX-License-Identifier: MIT
#include "analysis/pass.h"

#include "analysis/selection/gate.h"
#include "analysis/stacks/stacks.h"
#include "decode/demux.h"

#define SIDEBAND_EVENTS (BIT(EVENT_SAMPLE) | BIT(EVENT_SWITCH) | BIT(EVENT_WAIT))
/* decode_counts() gives these. */
#define UNORDERED_EVENTS (BIT(EVENT_GAP) | BIT(EVENT_CYCLES) | SIDEBAND_EVENTS)
#define PROGRESS_ITEMS 256

/* The fastest way of decoding that serves all the analyses. */
struct plan {
	bool in_order, sideband, places_cycles;
	bool counts; /* the decoder counts the ranges, and logs repeats as paths if @in_order */
	bool runs, runs_untimed_only;
};

struct dispatch {
	struct pass *pass;
	VEC(struct analysis) by_kind[EVENT_KIND_COUNT]; /* each ends with one that has no take() */
	VEC(const struct count_sink *) sinks;
	struct gate *gate; /* NULL if the whole input is selected */
};

void pass_add(struct pass *pass, struct analysis analysis)
{
	vec_push(&pass->analyses, analysis);
	for (struct analysis *at = vec_last(&pass->analyses);
	     at > pass->analyses.at && at[-1].order > at->order; at--)
		swap(at[-1], at[0]);
}

static inline void send_event(void *context, const struct event *event)
{
	const struct dispatch *dispatch = context;

	for (const struct analysis *each = dispatch->by_kind[event->kind].at; each->take; each++)
		each->take(each->context, event);
}

/* The gate has marked the track of an event that is not @selected. */
static void send_selected(void *context, const struct event *event, bool selected)
{
	const struct dispatch *dispatch = context;

	for (const struct analysis *each = dispatch->by_kind[event->kind].at; each->take; each++)
		if (selected || each->sees_all)
			each->take(each->context, event);
}

static void send_stop(void *context, const struct event *event)
{
	const struct dispatch *dispatch = context;

	for (const struct analysis *each = dispatch->by_kind[EVENT_STOP].at; each->take; each++)
		if (!each->sees_all)
			each->take(each->context, event);
}

static void send_block(void *dispatch, const struct block *block, u64 cycles)
{
	vec_for_each(sink, &((struct dispatch *)dispatch)->sinks)
		(*sink)->block((*sink)->context, block, cycles);
}

static void send_edge(void *dispatch, const struct edge *edge)
{
	vec_for_each(sink, &((struct dispatch *)dispatch)->sinks)
		if ((*sink)->edge)
			(*sink)->edge((*sink)->context, edge);
}

static void send_piece(void *context, const struct piece *piece)
{
	const struct pass *pass = context;

	if (piece->stream && !span_list_has(&pass->selection.cpus, piece->stream->source.cpu))
		return;
	vec_for_each(each, &pass->analyses)
		if (each->take_piece)
			each->take_piece(each->context, piece);
}

static void take_gap(void *losses, const struct event *event)
{
	losses_add(losses, event->gap);
}

static int run_in_order(struct dispatch *dispatch, const struct decode_options *options,
			struct error *err)
{
	struct pass *pass = dispatch->pass;
	const bool *cancelled = pass->cancelled ?: &(const bool){ false };
	struct decoder *decoder = decoder_open(pass->input, options);
	const struct event *event;
	int ret;

	pass->decoder = decoder;
	while ((ret = decoder_next(decoder, &event, err)) > 0 && !*cancelled) {
		pass->seen[event->kind] = true;
		if (likely(!dispatch->gate))
			send_event(dispatch, event);
		else if (!gate_take(dispatch->gate, event))
			break;
	}
	pass->decoder = NULL;
	decoder_close(decoder);
	return min(ret, 0);
}

static struct event event_of(const struct input_item *item)
{
	if (item->kind == ITEM_SAMPLE)
		return (struct event){ EVENT_SAMPLE, .sample = &item->sample };
	if (item->kind == ITEM_SWITCH)
		return (struct event){ EVENT_SWITCH, .context_switch = &item->context_switch };
	if (item->kind == ITEM_WAIT)
		return (struct event){ EVENT_WAIT, .wait = &item->wait };
	return (struct event){ EVENT_GAP, .gap = &item->gap };
}

/* With nothing to decode or to merge, the input's items are the events, and need no copying. */
static int run_traceless(struct dispatch *dispatch, const struct decode_options *options,
			 struct error *err)
{
	struct pass *pass = dispatch->pass;
	const bool *cancelled = pass->cancelled ?: &(const bool){ false };
	struct input_item item;
	int ret;

	for (u64 count = 0; (ret = input_next(pass->input, &item, err)) > 0 && !*cancelled;
	     count++) {
		const struct event event = event_of(&item);

		if (options->progress && !(count % PROGRESS_ITEMS))
			options->progress(pass->input->done, pass->input->total);
		if (event.kind != EVENT_GAP && !options->sideband)
			continue;
		pass->seen[event.kind] = true;
		if (likely(!dispatch->gate))
			send_event(dispatch, &event);
		else if (!gate_take(dispatch->gate, &event))
			break;
	}
	if (options->progress)
		options->progress(0, 0);
	return min(ret, 0);
}

static struct plan make_plan(const struct pass *pass)
{
	/* Instructions that probes replaced are restored only when decoding in order. */
	struct plan plan = { .in_order = pass->input->probed || selection_narrows(&pass->selection),
			     .counts = !pass->input->probed,
			     .runs = true };

	vec_for_each(each, &pass->analyses) {
		bool takes_ranges = each->events & BIT(EVENT_RANGE);

		plan.in_order |= each->events & ~UNORDERED_EVENTS && !each->counts;
		plan.counts &= !takes_ranges || each->counts || each->events & BIT(EVENT_PATHS);
		plan.runs &= !takes_ranges || each->events & BIT(EVENT_RUN);
		plan.runs_untimed_only |= each->times_each_range;
		plan.places_cycles |= each->places_cycles;
		plan.sideband |= !!(each->events & SIDEBAND_EVENTS);
	}
	return plan;
}

static int run(struct dispatch *dispatch, const struct plan *plan, struct error *err)
{
	struct count_sink sink = { dispatch->sinks.count ? send_block : NULL, NULL, dispatch };
	struct pass *pass = dispatch->pass;
	struct decode_options options = *pass->options;

	vec_for_each(each, &dispatch->sinks)
		if ((*each)->edge)
			sink.edge = send_edge;
	options.sink = plan->counts ? &sink : NULL;
	options.runs = plan->runs;
	options.runs_untimed_only = plan->runs_untimed_only;
	options.places_cycles = plan->places_cycles;
	options.sideband |= plan->sideband;
	options.tap = send_piece;
	options.tap_context = pass;
	if (pass->input->traceless)
		return run_traceless(dispatch, &options, err);
	if (plan->in_order)
		return run_in_order(dispatch, &options, err);
	return decode_counts(pass->input, &options, send_event, dispatch, err);
}

/* Without a selection the stacks are an analysis like any other. With one, the gate feeds them. */
static void prepare_stacks(struct pass *pass)
{
	if (pass->selection.within.function && !pass->follows_stacks)
		stacks_keep_only_frames(pass->stacks);
	if (pass->follows_stacks && !selection_narrows(&pass->selection))
		pass_add(pass,
			 (struct analysis){ STACKS_EVENTS, stacks_add, .context = pass->stacks });
}

static void prepare(struct dispatch *dispatch, const struct plan *plan)
{
	struct pass *pass = dispatch->pass;
	struct gate_output output = { send_selected, send_stop, .context = dispatch };

	vec_for_each(each, &pass->analyses) {
		output.wants_outside |= each->sees_all && each->events & RANGE_EVENTS;
		if (plan->counts && each->counts && !selection_narrows(&pass->selection)) {
			vec_push(&dispatch->sinks, each->counts);
			each->events = 0;
		}
	}
	for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
		vec_for_each(each, &pass->analyses)
			if (each->events & BIT(kind))
				vec_push(&dispatch->by_kind[kind], *each);
		vec_push(&dispatch->by_kind[kind], (struct analysis){ 0 });
	}
	if (selection_narrows(&pass->selection))
		dispatch->gate = gate_open(pass, output);
}

int pass_run(struct pass *pass, struct error *err)
{
	struct dispatch dispatch = { .pass = pass };
	struct plan plan;
	int ret;

	pass_add(pass,
		 (struct analysis){ BIT(EVENT_GAP), take_gap, pass->losses, .sees_all = true });
	prepare_stacks(pass);
	plan = make_plan(pass);
	prepare(&dispatch, &plan);
	ret = run(&dispatch, &plan, err);
	if (!ret && dispatch.gate && !(pass->cancelled && *pass->cancelled))
		ret = gate_check(dispatch.gate, err);
	if (!ret && pass->selection.within.function)
		within_end(pass->stacks, pass->input->options->notice);
	gate_close(dispatch.gate);
	for (int kind = 0; kind < EVENT_KIND_COUNT; kind++)
		vec_free(&dispatch.by_kind[kind]);
	vec_free(&dispatch.sinks);
	vec_free(&pass->analyses);
	return ret;
}
