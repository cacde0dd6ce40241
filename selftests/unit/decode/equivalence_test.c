// SPDX-License-Identifier: MIT
/* The flow decoder on one thread is the definition. No option of the decoder may change it. */
#include "analysis/profile/profile.h"
#include "decode/decode.h"
#include "support/recording.h"
#include "support/story.h"

#include "kselftest_harness.h"

#define SEEDS 16
#define RANGES 4000
#define TIMEOUT 900
#define TINY_CACHE (4 * KIB)
#define TINY_ROUND 512
#define UNCUT (64 * MIB)

/* All that a consumer can see, as rows that are equal or not. */
struct row {
	const char *what;
	u64 values[10];
};

struct outcome {
	VEC(struct row) rows;
	bool merged; /* the order between sources counts, and so do interpolated times */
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

static int add_profile(struct outcome *outcome, struct input *input,
		       const struct decode_options *options, struct error *err)
{
	struct profile profile = { 0 };
	struct losses losses = { 0 };
	int ret = profile_build(&profile, &losses, input, options, err);

	vec_for_each(range, &profile.ranges)
		add_row(outcome, "count", range->start, range->end, range->isa, range->cut,
			range->instructions, range->executed, range->taken);
	vec_for_each(edge, &profile.edges)
		add_row(outcome, "edge", edge->from, edge->to, edge->count);
	for (int reason = 0; reason < GAP_REASON_COUNT; reason++) {
		const struct loss *loss = &losses.by_reason[reason];

		add_row(outcome, "loss", reason, loss->count, loss->bytes, loss->instructions,
			loss->places.entries.count);
	}
	add_row(outcome, "total", profile.instructions, profile.cycles);
	profile_free(&profile);
	losses_free(&losses);
	return ret;
}

static struct outcome decode(struct __test_metadata *_metadata,
			     const struct decode_options *options, bool merged)
{
	static const struct input_options input_options;
	struct outcome outcome = { .merged = merged };
	struct error err;

	for (int counts = 0; counts < 2; counts++) {
		struct input *input = input_open(".", &input_options, &err);

		ASSERT_NE(NULL, input);
		ASSERT_EQ(0, (counts ? add_profile : add_events)(&outcome, input, options, &err));
		input_close(input);
	}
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

static void compare_options(struct __test_metadata *_metadata, const struct decode_options *one,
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
}

TEST_F_TIMEOUT(decoder, change_nothing, TIMEOUT)
{
	for (u32 seed = variant->first_seed; seed < variant->first_seed + SEEDS; seed++) {
		struct recording recording;

		recording_plan(&recording, seed, RANGES);
		recording_make(&recording);
		compare_options(_metadata, &variant->one, &variant->other, seed);
		/* A decoder that starts at a cut cannot know of the damage before it. */
		if (variant->one.round_bytes == variant->other.round_bytes) {
			recording_damage(&recording);
			compare_options(_metadata, &variant->one, &variant->other, seed);
		}
		recording_free(&recording);
	}
}

TEST_HARNESS_MAIN
