// SPDX-License-Identifier: MIT
/* What keeps a profile small when a program runs in many processes. */
#include "analysis/profile/profile.h"
#include "analysis/profile/tally.h"

#include "kselftest_harness.h"

/* Counts one run of the first instruction of @mapping, and returns the mapping that it is put in.
 */
static const struct mapping *count_in(struct profile *profile, struct arena *arena,
				      const struct mapping *mapping)
{
	struct code code = { { space_map(arena, NULL, mapping) }, .aarch64 = true };
	struct block block = { &code, mapping->start, .count = { 1 }, .size = 4,
			       .instructions = 1 };

	profile->sink.block(profile, &block, 0);
	return vec_last(&profile->ranges)->mapping;
}

#define EXPECT_MAPPING(expected, seen) EXPECT_EQ(0, memcmp(expected, seen, sizeof(struct mapping)))

TEST(the_lowest_twin_stands_for_all)
{
	struct image *one = image_new("one"), *other = image_new("other");
	const struct mapping high = { 0x9000, 0xa000, 0, .image = one },
			     low = { 0x1000, 0x2000, 0, one };
	const struct mapping strangers[] = { { 0, 0x1000, 0, other },
					     { 0, 0x1000, 0x1000, one },
					     { 0, 0x2000, 0, one } };
	struct pass pass = { &(struct input){ 0 } };
	struct profile profile = { 0 };
	struct arena arena = { 0 };
	struct error err;

	image_allocate(one, 0x2000);
	image_allocate(other, 0x1000);
	profile_attach(&profile, &pass);
	EXPECT_MAPPING(&high, count_in(&profile, &arena, &high));
	for (size_t i = 0; i < ARRAY_SIZE(strangers); i++)
		EXPECT_MAPPING(&strangers[i], count_in(&profile, &arena, &strangers[i]));
	EXPECT_FALSE(profile.any_grouped);
	EXPECT_MAPPING(&high, count_in(&profile, &arena, &low));
	EXPECT_TRUE(profile.any_grouped);
	ASSERT_EQ(0, profile_finish(&profile, NULL, &err));
	EXPECT_MAPPING(&low, vec_last(&profile.ranges)->mapping);
	EXPECT_EQ(2, vec_last(&profile.ranges)->executed);
	vec_free(&pass.analyses);
	profile_free(&profile);
	arena_free(&arena);
	image_free(one);
	image_free(other);
}

struct flushed {
	size_t blocks, edges;
	struct block block;
	struct edge edge;
	u64 cycles;
};

static void take_block(void *context, const struct block *block, u64 cycles)
{
	struct flushed *flushed = context;

	flushed->blocks++;
	flushed->block = *block;
	flushed->cycles += cycles;
}

static void take_edge(void *context, const struct edge *edge)
{
	struct flushed *flushed = context;

	flushed->edges++;
	flushed->edge = *edge;
}

TEST(a_branch_gets_its_target_and_cycles_after_a_restart)
{
	struct track track = { 0 };
	struct block block = { .code = &track.runner.code,
			       .pc = 0x1000,
			       .size = 8,
			       .instructions = 2,
			       .last_size = 4,
			       .indirect = true };
	const struct event events[] = { { EVENT_RANGE, &track, .block = &block, .taken = true },
					{ EVENT_CYCLES, &track, .value = 7 },
					{ EVENT_TARGET, &track, .value = 0x2000 } };
	struct flushed flushed = { 0 };
	const struct count_sink sink = { take_block, take_edge, &flushed };
	struct tally *tally = tally_new(&sink);

	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		tally_event(tally, &events[i]);
	tally_event(tally, &events[0]);
	tally_flush(tally);
	flushed = (struct flushed){ 0 };
	tally_event(tally, &events[1]);
	tally_event(tally, &events[2]);
	tally_flush(tally);
	ASSERT_EQ(1, flushed.blocks);
	ASSERT_EQ(1, flushed.edges);
	EXPECT_EQ(0, flushed.block.count[true]);
	EXPECT_EQ(7, flushed.cycles);
	EXPECT_EQ(0x1004, flushed.edge.from);
	EXPECT_EQ(1, flushed.edge.count);
	tally_free(tally);
}

TEST_HARNESS_MAIN
