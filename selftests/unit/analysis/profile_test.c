// SPDX-License-Identifier: MIT
/* What keeps a profile small when a program runs in many processes. */
#include "analysis/profile/tally.h"
#include "analysis/profile/twins.h"

#include "kselftest_harness.h"

TEST(the_lowest_twin_stands_for_all)
{
	struct image one, other;
	const struct mapping high = { 0x9000, 0xa000, 0, &one }, low = { 0x1000, 0x2000, 0, &one };
	const struct mapping strangers[] = { { 0, 0x1000, 0, &other },
					     { 0, 0x1000, 0x1000, &one },
					     { 0, 0x2000, 0, &one } };
	struct twins twins;

	twins_init(&twins);
	EXPECT_EQ(&high, twins_first(&twins, &high));
	for (size_t i = 0; i < ARRAY_SIZE(strangers); i++)
		EXPECT_EQ(&strangers[i], twins_first(&twins, &strangers[i]));
	EXPECT_FALSE(twins.any);
	EXPECT_EQ(&high, twins_first(&twins, &low));
	EXPECT_TRUE(twins.any);
	EXPECT_EQ(&low, twins_lowest(&twins, &high));
	twins_free(&twins);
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
	const struct event events[] = { { EVENT_RANGE, &track, &block, .taken = true },
					{ EVENT_CYCLES, &track, .value = 7 },
					{ EVENT_TARGET, &track, .value = 0x2000 } };
	struct tally *tally = tally_new();
	const struct tallied *tallied;
	const struct edge *edge;

	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		tally_event(tally, &events[i]);
	tally_event(tally, &events[0]);
	tally_restart(tally);
	tally_event(tally, &events[1]);
	tally_event(tally, &events[2]);
	ASSERT_EQ(1, tally->blocks.entries.count);
	ASSERT_EQ(1, tally->edges.entries.count);
	tallied = tally->blocks.entries.at[0];
	edge = tally->edges.entries.at[0];
	EXPECT_EQ(0, tallied->count[true]);
	EXPECT_EQ(7, tallied->cycles);
	EXPECT_EQ(7, tally->cycles);
	EXPECT_EQ(0x1004, edge->from);
	EXPECT_EQ(1, edge->count);
	tally_free(tally);
}

TEST_HARNESS_MAIN
