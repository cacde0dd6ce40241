// SPDX-License-Identifier: MIT
/* Encodes random walks over real code. Decoding must give the walks back. */
#include "analysis/profile/profile.h"
#include "decode/decode.h"
#include "support/recording.h"
#include "support/story.h"

#include "kselftest_harness.h"

#define RANGES 1500
#define TIMEOUT 600

struct decoded {
	ranges_t ranges[RECORDING_CORES_MAX];
	u64 cycles[RECORDING_CORES_MAX];
	unsigned int gaps, steps_back;
};

static const struct input_options input_options;

static void take_event(struct decoded *decoded, const struct event *event, u64 *time)
{
	const struct track *track = event->track;
	unsigned int core = track ? track->source->trace_id - RECORDING_FIRST_ID : 0;

	decoded->gaps += event->kind == EVENT_GAP;
	if (!track)
		return;
	decoded->cycles[core] = track->cycles;
	if (event->kind != EVENT_RANGE)
		return;
	decoded->steps_back += track->time < *time;
	*time = track->time;
	vec_push(&decoded->ranges[core],
		 (struct walked_range){ block_start(event->block), block_end(event->block),
					event->block->instructions, event->taken,
					track->runner.tid });
}

static int decode_in_order(struct decoded *decoded)
{
	struct decode_options options = { 0 };
	struct decoder *decoder;
	struct input *input;
	const struct event *event;
	struct error err;
	u64 time = 0;
	int ret;

	input = input_open(".", &input_options, &err);
	if (!input)
		return -1;
	decoder = decoder_open(input, &options);
	while ((ret = decoder_next(decoder, &event, &err)) > 0)
		take_event(decoded, event, &time);
	decoder_close(decoder);
	input_close(input);
	return ret;
}

static u64 number_after(const char *line, const char *label, int base)
{
	return strtoull(strstr(line, label) + strlen(label), NULL, base);
}

static int decode_with_opencsd(struct decoded *decoded)
{
	FILE *listing = popen("trc_pkt_lister -ss_dir . -decode_only -logstdout", "r");
	u64 tids[RECORDING_CORES_MAX] = { 0 };
	char line[1024];

	while (fgets(line, sizeof(line), listing)) {
		unsigned int core;

		if (!strstr(line, "OCSD_GEN_TRC_ELEM"))
			continue;
		core = number_after(line, " ID:", 16) - RECORDING_FIRST_ID;
		if (strstr(line, "CTXTID="))
			tids[core] = number_after(line, "CTXTID=", 16);
		if (strstr(line, "[CC="))
			decoded->cycles[core] += number_after(line, "[CC=", 10);
		if (strstr(line, "exec range="))
			vec_push(&decoded->ranges[core],
				 (struct walked_range){ number_after(line, "range=", 16),
							number_after(line, ":[", 16),
							number_after(line, "num_i(", 10),
							!strstr(line, ") N "), tids[core] });
	}
	return pclose(listing);
}

static void show(const char *label, const ranges_t *ranges, size_t i)
{
	const struct walked_range *range = i < ranges->count ? &ranges->at[i] : NULL;

	if (range)
		printf("# range %zu %s: %" PRIx64 " %" PRIx64 " %u %c, thread %" PRIu64 "\n", i,
		       label, range->start, range->end, range->instructions, "NE"[range->taken],
		       range -> tid);
}

static bool same_ranges(const ranges_t *walked, const ranges_t *decoded)
{
	size_t i = 0;

	while (i < min(walked->count, decoded->count) &&
	       !memcmp(&walked->at[i], &decoded->at[i], sizeof(*walked->at)))
		i++;
	show("walked", walked, i);
	show("decoded", decoded, i);
	return i == walked->count && i == decoded->count;
}

static void check(struct __test_metadata *_metadata, struct recording *recording, u32 seed,
		  int (*decode)(struct decoded *decoded))
{
	struct decoded decoded = { 0 };

	recording_make(recording);
	ASSERT_EQ(0, decode(&decoded));
	for (unsigned int core = 0; core < recording->cores; core++) {
		EXPECT_TRUE(same_ranges(&recording->walks[core].ranges, &decoded.ranges[core]))
		TH_LOG("seed %u, core %u", seed, core);
		EXPECT_EQ(recording->walks[core].cycles, decoded.cycles[core])
		TH_LOG("seed %u, core %u", seed, core);
		vec_free(&decoded.ranges[core]);
	}
	EXPECT_EQ(0, decoded.gaps) TH_LOG("seed %u", seed);
	EXPECT_EQ(0, decoded.steps_back) TH_LOG("seed %u", seed);
	recording_free(recording);
}

/* The same for any order and any grouping of equal ranges. */
static u64 checksum(u64 start, u64 end, u64 executed, u64 taken)
{
	u64 mixed = (start * 0x9e3779b97f4a7c15 >> 7 ^ end) * 0xd6e8feb86659fd93;

	return mixed * executed + (mixed >> 29) * taken;
}

FIXTURE(walk)
{
	struct recording recording;
};

FIXTURE_SETUP(walk)
{
	scratch_enter();
}

FIXTURE_TEARDOWN(walk)
{
	scratch_leave();
}

TEST_F_TIMEOUT(walk, decoding_gives_the_walk_in_order_of_time, TIMEOUT)
{
	for (u32 seed = 0; seed < 80; seed++) {
		recording_plan(&self->recording, seed, RANGES);
		check(_metadata, &self->recording, seed, decode_in_order);
	}
}

/* Version 1.3.3 misdecodes speculation, and does not pop its return stack for a source address. */
TEST_F_TIMEOUT(walk, libopencsd_agrees, TIMEOUT)
{
	for (u32 seed = 0; seed < 24; seed++) {
		recording_plan(&self->recording, seed, RANGES);
		self->recording.options.max_depth = 0;
		self->recording.options.source_addresses &= !self->recording.options.return_stack;
		check(_metadata, &self->recording, seed, decode_with_opencsd);
	}
}

TEST_F_TIMEOUT(walk, the_profile_counts_the_walk, TIMEOUT)
{
	struct recording *recording = &self->recording;

	for (u32 seed = 100; seed < 140; seed++) {
		struct profile profile = { .as_traced = true };
		struct decode_options options = { 0 };
		struct losses losses = { 0 };
		u64 walked = 0, counted = 0;
		struct input *input;
		struct error err;

		recording_plan(recording, seed, 2 * RANGES);
		recording_make(recording);
		input = input_open(".", &input_options, &err);
		ASSERT_NE(NULL, input);
		ASSERT_EQ(0, profile_build(&profile, &losses, input, &options, &err));
		for (unsigned int core = 0; core < recording->cores; core++) {
			vec_for_each(range, &recording->walks[core].ranges)
				walked += checksum(range->start, range->end, 1, range->taken);
			profile.cycles -= recording->walks[core].cycles;
		}
		vec_for_each(range, &profile.ranges)
			counted +=
				checksum(range->start, range->end, range->executed, range->taken);
		EXPECT_EQ(walked, counted) TH_LOG("seed %u", seed);
		EXPECT_EQ(0, profile.cycles) TH_LOG("seed %u", seed);
		EXPECT_EQ(0, losses.count) TH_LOG("seed %u", seed);
		profile_free(&profile);
		losses_free(&losses);
		input_close(input);
		recording_free(recording);
	}
}

TEST_HARNESS_MAIN
