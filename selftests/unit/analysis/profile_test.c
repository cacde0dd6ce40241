// SPDX-License-Identifier: MIT
/* What keeps a profile small when a program runs in many processes. */
#include "analysis/profile/tally.h"
#include "analysis/profile/mapping_groups.h"

#include "kselftest_harness.h"

TEST(the_lowest_twin_stands_for_all)
{
	struct image one, other;
	const struct mapping high = { 0x9000, 0xa000, 0, &one }, low = { 0x1000, 0x2000, 0, &one };
	const struct mapping strangers[] = { { 0, 0x1000, 0, &other },
					     { 0, 0x1000, 0x1000, &one },
					     { 0, 0x2000, 0, &one } };
	struct mapping_groups groups;

	mapping_groups_init(&groups);
	EXPECT_EQ(&high, mapping_groups_first(&groups, &high));
	for (size_t i = 0; i < ARRAY_SIZE(strangers); i++)
		EXPECT_EQ(&strangers[i], mapping_groups_first(&groups, &strangers[i]));
	EXPECT_FALSE(groups.any);
	EXPECT_EQ(&high, mapping_groups_first(&groups, &low));
	EXPECT_TRUE(groups.any);
	EXPECT_EQ(&low, mapping_groups_lowest(&groups, &high));
	mapping_groups_free(&groups);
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
