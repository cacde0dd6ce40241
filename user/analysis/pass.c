// SPDX-License-Identifier: MIT
#include "analysis/pass.h"

#define SIDEBAND_EVENTS (BIT(EVENT_SAMPLE) | BIT(EVENT_SWITCH))
/* decode_counts() gives these. */
#define UNORDERED_EVENTS (BIT(EVENT_GAP) | BIT(EVENT_CYCLES) | SIDEBAND_EVENTS)

/* The fastest way of decoding that serves all the analyses. */
struct plan {
	bool in_order, selects, sideband;
	bool counts; /* the decoder counts the ranges, and logs repeats as paths if @in_order */
	bool runs, runs_untimed_only;
};

struct dispatch {
	struct pass *pass;
	VEC(struct analysis) by_kind[EVENT_KIND_COUNT]; /* each ends with one that has no take() */
	VEC(const struct count_sink *) sinks;
	VEC(bool) selected; /* by track: whether its last event was in the selection */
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

static void send_selected(struct dispatch *dispatch, const struct event *event)
{
	const struct pass *pass = dispatch->pass;
	bool selected = selection_has_event(&pass->selection, event, &pass->input->clock);
	bool *was_selected =
		event->track ? vec_grow_to(&dispatch->selected, event->track->index) : &selected;

	if (*was_selected && !selected)
		for (const struct analysis *each = dispatch->by_kind[EVENT_STOP].at; each->take;
		     each++)
			if (!each->sees_all)
				each->take(each->context,
					   &(struct event){ EVENT_STOP, .track = event->track });
	*was_selected = selected;
	for (const struct analysis *each = dispatch->by_kind[event->kind].at; each->take; each++)
		if (selected || each->sees_all)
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

static void send_piece(void *pass, const struct piece *piece)
{
	vec_for_each(each, &((struct pass *)pass)->analyses)
		if (each->take_piece)
			each->take_piece(each->context, piece);
}

static void take_gap(void *losses, const struct event *event)
{
	losses_add(losses, event->gap);
}

static int run_in_order(struct dispatch *dispatch, const struct decode_options *options,
			bool selects, struct error *err)
{
	struct pass *pass = dispatch->pass;
	const bool *cancelled = pass->cancelled ?: &(const bool){ false };
	struct decoder *decoder = decoder_open(pass->input, options);
	const struct event *event;
	int ret;

	while ((ret = decoder_next(decoder, &event, err)) > 0 && !*cancelled) {
		pass->seen[event->kind] = true;
		if (unlikely(selects))
			send_selected(dispatch, event);
		else
			send_event(dispatch, event);
	}
	decoder_close(decoder);
	return min(ret, 0);
}

static struct plan make_plan(const struct pass *pass)
{
	/* Instructions that probes replaced are restored only when decoding in order. */
	struct plan plan = { .in_order = pass->input->probed,
			     .counts = !pass->input->probed,
			     .runs = true,
			     .runs_untimed_only = pass->selection.time };

	vec_for_each(each, &pass->analyses) {
		bool takes_ranges = each->events & BIT(EVENT_RANGE);

		plan.in_order |= each->events & ~UNORDERED_EVENTS && !each->counts;
		plan.selects |= selection_narrows(&pass->selection) && !each->sees_all;
		plan.counts &= !takes_ranges || each->counts || each->events & BIT(EVENT_PATHS);
		plan.runs &= !takes_ranges || each->events & BIT(EVENT_RUN);
		plan.runs_untimed_only |= each->times_each_range;
		plan.sideband |= !!(each->events & SIDEBAND_EVENTS);
	}
	plan.in_order |= plan.selects;
	plan.counts &= !plan.selects;
	return plan;
}

static int run(struct dispatch *dispatch, const struct plan *plan, struct error *err)
{
	struct count_sink sink = { send_block, NULL, dispatch };
	struct pass *pass = dispatch->pass;
	struct decode_options options = *pass->options;

	vec_for_each(each, &dispatch->sinks)
		if ((*each)->edge)
			sink.edge = send_edge;
	options.sink = plan->counts ? &sink : NULL;
	options.runs = plan->runs;
	options.runs_untimed_only = plan->runs_untimed_only;
	options.sideband |= plan->sideband;
	options.tap = send_piece;
	options.tap_context = pass;
	if (plan->in_order)
		return run_in_order(dispatch, &options, plan->selects, err);
	return decode_counts(pass->input, &options, send_event, dispatch, err);
}

int pass_run(struct pass *pass, struct error *err)
{
	struct dispatch dispatch = { .pass = pass };
	struct plan plan;
	int ret;

	pass_add(pass,
		 (struct analysis){ BIT(EVENT_GAP), take_gap, pass->losses, .sees_all = true });
	plan = make_plan(pass);
	vec_for_each(each, &pass->analyses) {
		if (plan.counts && each->counts) {
			vec_push(&dispatch.sinks, each->counts);
			each->events = 0;
		}
	}
	for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
		vec_for_each(each, &pass->analyses)
			if (each->events & BIT(kind))
				vec_push(&dispatch.by_kind[kind], *each);
		vec_push(&dispatch.by_kind[kind], (struct analysis){ 0 });
	}
	ret = run(&dispatch, &plan, err);
	for (int kind = 0; kind < EVENT_KIND_COUNT; kind++)
		vec_free(&dispatch.by_kind[kind]);
	vec_free(&dispatch.sinks);
	vec_free(&dispatch.selected);
	vec_free(&pass->analyses);
	if (!ret && pass->selection.time && pass_saw_ranges(pass) && !pass->seen[EVENT_TIMESTAMP])
		return fail(
			err,
			"--time needs timestamps, and this trace has none: record it with timestamps enabled");
	return ret;
}
