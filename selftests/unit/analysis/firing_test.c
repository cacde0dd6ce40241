// SPDX-License-Identifier: MIT
/* Which hit of a probe is taken for the trigger, with good, poor and no timestamps. */
#include "analysis/stacks/firing.h"

#include "kselftest_harness.h"

#define FIRED 5000
#define SEGMENT 2000
#define NO_CLOCK UINT64_MAX

/* @hits are pairs of a time and a length, and end with zero. Returns the time, negated if in doubt.
 */
static s64 choose(u64 duration, u64 error, const u64 *hits)
{
	struct input input = { .trigger = { .time = FIRED, .duration = duration } };
	struct firing firing = { 0 };
	s64 chosen = 0;

	if (error != NO_CLOCK)
		input.clock = (struct trace_clock){ true, .mult = 1, .error = error };
	for (; *hits; hits += 2) {
		struct track track = { .time = *hits,
				       .time_quality = TIME_EXACT,
				       .segment_start = *hits / SEGMENT * SEGMENT };

		track.segment_end = track.segment_start + SEGMENT;
		if (firing_consider(&firing, &input, &track, hits[1]))
			chosen = *hits;
	}
	return firing.certain ? chosen : -chosen;
}

#define CHOOSE(duration, error, ...) choose(duration, error, (const u64[]){ __VA_ARGS__, 0 })

TEST(a_slow_call_is_told_from_slower_neighbours)
{
	EXPECT_EQ(4990, CHOOSE(100, 0, 4800, 700, 4990, 100, 5900, 800));
	EXPECT_EQ(5010, CHOOSE(100, 30, 4910, 700, 5010, 100, 5020, 5));
}

TEST(and_from_its_own_recursion)
{
	EXPECT_EQ(4990, CHOOSE(100, 0, 4970, 60, 4990, 100));
}

TEST(no_other_call_stands_in_for_one_that_was_lost)
{
	EXPECT_EQ(0, CHOOSE(100, 0, 4800, 700, 5900, 800));
	EXPECT_EQ(0, CHOOSE(0, 0, 3000, 0, 5900, 0));
}

TEST(an_entry_is_the_last_before_the_trigger)
{
	EXPECT_EQ(4990, CHOOSE(0, 0, 4900, 0, 4990, 0, 5001, 0));
	EXPECT_EQ(4990, CHOOSE(0, 30, 4900, 0, 4990, 0, 5100, 0));
}

TEST(an_entry_whose_handler_is_traced_needs_no_clock)
{
	const struct input input = { .trigger.time = FIRED };
	const struct track track = { .segment_end = FIRED };
	struct firing firing = { 0 };

	for (int i = 0; i < 3; i++) {
		EXPECT_TRUE(firing_consider(&firing, &input, &track, 0));
		firing_note_call(&firing, "trace_call_bpf");
		EXPECT_FALSE(firing.certain);
	}
	firing_note_call(&firing, "bpf_get_stack");
	EXPECT_FALSE(firing_consider(&firing, &input, &track, 0));
	EXPECT_TRUE(firing.certain);
}

TEST(a_guess_is_marked)
{
	EXPECT_EQ(-4990, CHOOSE(0, 30, 4990, 0, 5010, 0));
	EXPECT_EQ(-4990, CHOOSE(100, 80, 4990, 100));
	EXPECT_EQ(-4990, CHOOSE(100, NO_CLOCK, 3000, 900, 4500, 5, 4990, 100, 5500, 5));
}

TEST_HARNESS_MAIN
