// SPDX-License-Identifier: MIT
/* The flow decoder on one thread is the definition. No option of the decoder may change it. */
#include "analysis/results.h"
#include "analysis/stacks/overview.h"
#include "support/recording.h"
#include "support/story.h"

#include "kselftest_harness.h"

#define SEEDS 16
#define RANGES 4000
#define TIMEOUT 900
#define TINY_CACHE (4 * KIB)
#define TINY_ROUND 512
#define TINY_TREE 300
#define UNCUT (64 * MIB)

/* All that a consumer can see, as rows that are equal or not. */
struct row {
	const char *what;
	u64 values[10];
};

/* The decoder or the call stacks have a fast path of their own for each of these. */
enum view {
	VIEW_EVENTS,
	VIEW_PROFILE,
	VIEW_CYCLES,
	VIEW_TOTALS,
	VIEW_TREE,
	VIEW_DURATIONS,
	VIEW_TIMELINE,
	VIEW_WITHIN,
	VIEW_ONE_CALL,
	VIEW_PERIOD,
	VIEW_COUNT
};

struct outcome {
	VEC(struct row) rows;
	bool merged; /* the order between sources counts, and so do interpolated times */
	bool has_paths;
	u64 totals[VIEW_COUNT];		/* a hash of every function's total */
	char function[128], period[64]; /* to select; or empty */
};

#define add_row(outcome, what, ...) \
	vec_push(&(outcome)->rows, (struct row){ what, { __VA_ARGS__ } })

static void add_gap(struct outcome *outcome, u64 id, const struct gap *gap)
{
	add_row(outcome, "gap", id, gap->reason, gap->cpu, gap->bytes, gap->instructions,
		gap->address);
}

static void add_event(struct outcome *outcome, const struct event *event)
{
	const struct track *track = event->track;
	u64 id = track ? track->source->trace_id : 0;

	if (event->kind == EVENT_GAP || !track)
		add_gap(outcome, id, event->gap);
	else if (event->kind == EVENT_RANGE)
		add_row(outcome, "range", id, event->block->pc, event->block->size, event->taken,
			event->suspect, track->runner.tid, track->runner.el, track->cycles,
			outcome->merged ? track->time : 0,
			outcome->merged ? track->time_quality : 0);
	/* Each piece of work repeats the context, which the ranges show anyway. */
	else if (event->kind != EVENT_CONTEXT)
		add_row(outcome, "event", id, event->kind, event->number, event->value);
}

static int by_source(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return compare(a->values[0], b->values[0]) ?: compare(a->values[9], b->values[9]);
}

static void separate_sources(struct outcome *outcome)
{
	for (size_t i = 0; i < outcome->rows.count; i++)
		outcome->rows.at[i].values[9] = i;
	vec_sort(&outcome->rows, by_source);
	vec_for_each(row, &outcome->rows)
		row->values[9] = 0;
}

static int add_events(struct outcome *outcome, struct input *input,
		      const struct decode_options *options, struct error *err)
{
	struct decoder *decoder = decoder_open(input, options);
	const struct event *event;
	int ret;

	while ((ret = decoder_next(decoder, &event, err)) > 0)
		add_event(outcome, event);
	decoder_close(decoder);
	if (!outcome->merged)
		separate_sources(outcome);
	return ret;
}

static void add_counts(struct outcome *outcome, const struct results *results)
{
	const struct profile *profile = &results->profile;

	vec_for_each(range, &profile->ranges)
		add_row(outcome, "count", range->start, range->end, range->isa, range->cut,
			range->instructions, range->executed, range->taken,
			profile->places_cycles ? range->cycles : 0);
	vec_for_each(edge, &profile->edges)
		add_row(outcome, "edge", edge->from, edge->to, edge->count);
	for (int reason = 0; reason < GAP_REASON_COUNT; reason++) {
		const struct loss *loss = &results->losses.by_reason[reason];

		add_row(outcome, "loss", reason, loss->count, loss->bytes, loss->instructions,
			loss->places.entries.count);
	}
	add_row(outcome, "total", profile->instructions, profile->cycles);
}

static void add_function(struct outcome *outcome, const struct stack_function *function)
{
	const struct durations *durations = &function->durations;
	const struct slowest_call *slowest = &function->slowest;
	struct median median = durations_median(durations);

	add_row(outcome, "function", function->start, function->total, function->outer_calls,
		function->entered_unseen);
	if (durations->count)
		add_row(outcome, "durations", durations->count, durations->least, median.low,
			median.high, durations->greatest, slowest->thread->index, slowest->start,
			slowest->end, slowest->caller ? slowest->caller->start : 0);
}

static void add_calls(struct outcome *outcome, const struct calls *calls,
		      const struct overview *overview)
{
	struct call_walk walk = CALL_WALK(&calls->tree);

	vec_for_each(function, &calls->list)
		add_function(outcome, *function);
	vec_for_each(arc, &calls->by_caller)
		add_row(outcome, "arc", (*arc)->caller->start, (*arc)->callee->start, (*arc)->site,
			(*arc)->calls, (*arc)->total, (*arc)->outer);
	while (call_walk_next(&walk, true))
		if (!walk.leaving)
			add_row(outcome, "node", walk.depth, walk.node->function->start,
				walk.node->site, walk.node->self, walk.node->calls,
				walk.node->dropped);
	vec_for_each(lane, &overview->lanes)
		vec_for_each(box, &lane->boxes)
			add_row(outcome, "box", lane->thread->index, box->function->start,
				box->start, box->end, box->level, box->calls, box->cut, box->mixed);
}

/* Takes the function that has the most calls of others, and the time from its slowest call on. */
static void choose_part(struct outcome *outcome, const struct calls *calls)
{
	const struct stack_function *best = NULL;

	vec_for_each(each, &calls->list)
		if ((*each)->symbol && (*each)->durations.count &&
		    (*each)->total > (*each)->flat->instructions &&
		    (!best || (*each)->flat->calls > best->flat->calls))
			best = *each;
	if (!best || !outcome->merged)
		return;
	snprintf(outcome->function, sizeof(outcome->function), "%s", symbol_name(best->symbol));
	if (calls->unit == UNIT_TICKS)
		snprintf(outcome->period, sizeof(outcome->period), "%" PRIu64 ",%" PRIu64,
			 best->slowest.start, best->slowest.end + 1000);
}

static void select_part(struct selection *selection, struct outcome *outcome, enum view view)
{
	if (view == VIEW_PERIOD && *outcome->period)
		selection_set_time(selection, outcome->period);
	if ((view == VIEW_WITHIN || view == VIEW_ONE_CALL) && *outcome->function)
		selection->within.function = outcome->function;
	if (view == VIEW_ONE_CALL && *outcome->function) {
		selection->within.which = CALL_NUMBERED;
		selection->within.number = 1;
	}
}

static int add_results(struct outcome *outcome, enum view view, struct input *input,
		       const struct decode_options *options, struct error *err)
{
	struct overview overview = { 0 };
	struct results results;
	int ret;

	results_init(&results, input, options);
	results.stacks.no_durations = view == VIEW_TOTALS || view == VIEW_TREE;
	results.profile.places_cycles = view == VIEW_CYCLES;
	results.stacks.calls.by_site = view == VIEW_TREE;
	select_part(&results.pass.selection, outcome, view);
	if (view == VIEW_TOTALS || view == VIEW_DURATIONS || view == VIEW_WITHIN)
		call_tree_make_flat(&results.stacks.calls.tree);
	if (view == VIEW_TIMELINE) {
		overview_begin(&overview, &results.stacks);
		overview.limit = results.stacks.calls.tree.limit = TINY_TREE;
	}
	ret = results_read(&results, view == VIEW_PROFILE ? RESULTS_PROFILE : RESULTS_CALLS, err);
	if (view == VIEW_DURATIONS)
		choose_part(outcome, &results.stacks.calls);
	/* The stacks and the profile learn what is selected in different ways. */
	if (!ret && view >= VIEW_WITHIN &&
	    results.profile.instructions != results.stacks.calls.tree.root.total)
		ret = -1;
	/* Reading stops soon after the call, at a place that depends on the decoder. */
	if (view == VIEW_ONE_CALL)
		add_row(outcome, "total", results.profile.instructions);
	else
		add_counts(outcome, &results);
	if (outcome->merged)
		add_calls(outcome, &results.stacks.calls, &overview);
	vec_for_each(function, &results.stacks.calls.list)
		outcome->totals[view] = mix(outcome->totals[view] + (*function)->total, 64);
	outcome->has_paths |= results.pass.seen[EVENT_PATHS];
	overview_free(&overview);
	results_free(&results);
	return ret;
}

static struct outcome decode(struct __test_metadata *_metadata,
			     const struct decode_options *options, bool merged)
{
	static const struct input_options input_options;
	struct outcome outcome = { .merged = merged };
	struct error err;

	for (enum view view = 0; view < VIEW_COUNT; view++) {
		struct input *input = input_open(".", &input_options, &err);

		ASSERT_NE(NULL, input);
		ASSERT_EQ(0, view == VIEW_EVENTS ?
				     add_events(&outcome, input, options, &err) :
				     add_results(&outcome, view, input, options, &err));
		input_close(input);
	}
	/* A flat tree gives the same totals as a whole one. */
	EXPECT_EQ(outcome.totals[VIEW_TREE], outcome.totals[VIEW_TOTALS]);
	EXPECT_EQ(outcome.totals[VIEW_TREE], outcome.totals[VIEW_DURATIONS]);
	return outcome;
}

static void show(const char *label, const struct outcome *outcome, size_t i)
{
	if (i == outcome->rows.count)
		return;
	printf("# row %zu, %s: %s", i, label, outcome->rows.at[i].what);
	for (size_t j = 0; j < ARRAY_SIZE(outcome->rows.at[i].values); j++)
		printf(" %" PRIx64, outcome->rows.at[i].values[j]);
	putchar('\n');
}

static bool same(const struct outcome *wanted, const struct outcome *got)
{
	size_t i = 0;

	while (i < min(wanted->rows.count, got->rows.count) &&
	       !memcmp(&wanted->rows.at[i], &got->rows.at[i], sizeof(struct row)))
		i++;
	show("wanted", wanted, i);
	show("got", got, i);
	return i == wanted->rows.count && i == got->rows.count;
}

FIXTURE(decoder){};

FIXTURE_VARIANT(decoder)
{
	u32 first_seed;
	struct decode_options one, other;
};

FIXTURE_VARIANT_ADD(decoder, fast_paths){ 1000, { 1, .plain = true }, { 1 } };
FIXTURE_VARIANT_ADD(decoder, tiny_cache){
	2000,
	{ 1, .round_bytes = TINY_ROUND },
	{ 1, .round_bytes = TINY_ROUND, .cache_bytes = TINY_CACHE },
};
/* A thread is started once there is work enough to fill its cache. */
FIXTURE_VARIANT_ADD(decoder, many_threads){
	3000,
	{ 1, .round_bytes = TINY_ROUND },
	{ 4, .round_bytes = TINY_ROUND, .cache_bytes = 64 * KIB },
};
FIXTURE_VARIANT_ADD(decoder, cut_streams){
	4000,
	{ 1, .plain = true, .round_bytes = UNCUT },
	{ 1, .round_bytes = TINY_ROUND },
};

FIXTURE_SETUP(decoder)
{
	scratch_enter();
}

FIXTURE_TEARDOWN(decoder)
{
	scratch_leave();
}

/* Returns whether @other gave any paths. */
static bool compare_options(struct __test_metadata *_metadata, const struct decode_options *one,
			    const struct decode_options *other, u32 seed)
{
	/* How far apart sources may lie, and still be merged, is a number of rounds. */
	bool merged = one->round_bytes == other->round_bytes;
	struct outcome wanted = decode(_metadata, one, merged);
	struct outcome got = decode(_metadata, other, merged);

	EXPECT_LT(GAP_REASON_COUNT + 1, wanted.rows.count) TH_LOG("seed %u", seed);
	EXPECT_TRUE(same(&wanted, &got)) TH_LOG("seed %u", seed);
	vec_free(&wanted.rows);
	vec_free(&got.rows);
	return got.has_paths;
}

TEST_F_TIMEOUT(decoder, change_nothing, TIMEOUT)
{
	unsigned int with_paths = 0;

	for (u32 seed = variant->first_seed; seed < variant->first_seed + SEEDS; seed++) {
		struct recording recording;

		recording_plan(&recording, seed, RANGES);
		recording_make(&recording);
		with_paths += compare_options(_metadata, &variant->one, &variant->other, seed);
		/* A decoder that starts at a cut cannot know of the damage before it. */
		if (variant->one.round_bytes == variant->other.round_bytes) {
			recording_damage(&recording);
			compare_options(_metadata, &variant->one, &variant->other, seed);
		}
		recording_free(&recording);
	}
	EXPECT_LE(SEEDS / 4, with_paths);
}

TEST_HARNESS_MAIN
