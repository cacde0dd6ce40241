// SPDX-License-Identifier: MIT
/* A clock that is fitted to segments is never further from the true one than it says. */
#include <math.h>

#include "input/capture/calibration.h"
#include "support/dice.h"

#include "kselftest_harness.h"

#define SEEDS 200
#define BOOT_NS (1000ULL * NS_PER_SECOND)
#define NO_CLOCK ((struct trace_clock){ 0 })

/* Each segment's trace begins up to @slack after it does, and ends up to @slack before. */
static time_bounds make_bounds(const struct trace_clock *truth, struct dice *dice, u32 count,
			       u32 slack)
{
	time_bounds bounds = { 0 };

	for (u64 ticks = truth->ticks; count--; ticks += 1000 + dice_roll(dice, 1000000)) {
		struct time_bound bound = { ticks, ticks + 100000 + dice_roll(dice, 1000000), 0,
					    0 };

		bound.start = trace_time(truth, bound.first) - dice_roll(dice, slack);
		bound.end = trace_time(truth, bound.last) + 1 + dice_roll(dice, slack);
		ticks = bound.last;
		vec_push(&bounds, bound);
	}
	return bounds;
}

TEST(the_stated_error_covers_the_true_clock)
{
	for (u32 seed = 1; seed <= SEEDS; seed++) {
		struct dice dice = dice_of(seed);
		u64 hertz = 1000000 + dice_roll(&dice, 99000000);
		struct trace_clock truth =
			trace_clock_of(hertz, (u64)dice_roll(&dice, 1 << 30) << 16, BOOT_NS);
		time_bounds bounds = make_bounds(&truth, &dice, 3 + dice_roll(&dice, 30), 50000);
		struct trace_clock clock = clock_fit(&bounds, NO_CLOCK, seed % 4 ? 0 : hertz);

		ASSERT_TRUE(clock.known);
		EXPECT_LT(clock.error, 500000);
		EXPECT_LE(
			fabs(ldexp(truth.mult, -truth.shift) / ldexp(clock.mult, -clock.shift) - 1),
			clock.rate_error + 1e-6);
		vec_for_each(bound, &bounds)
			EXPECT_LE(llabs((s64)(trace_time(&clock, bound->last) -
					      trace_time(&truth, bound->last))),
				  clock.error);
		vec_free(&bounds);
	}
}

TEST(the_cpus_counter_is_taken_only_if_it_fits)
{
	struct trace_clock truth = trace_clock_of(25000000, 5000, BOOT_NS);
	struct dice dice = dice_of(1);
	time_bounds bounds = make_bounds(&truth, &dice, 10, 50000);

	EXPECT_EQ(truth.mult, clock_fit(&bounds, truth, 0).mult);
	EXPECT_NE(trace_clock_of(50000000, 0, 0).mult,
		  clock_fit(&bounds, trace_clock_of(50000000, 5000, BOOT_NS), 0).mult);
	vec_free(&bounds);
}

TEST(too_little_or_a_contradiction_gives_no_clock)
{
	struct trace_clock truth = trace_clock_of(25000000, 5000, BOOT_NS);
	struct dice dice = dice_of(1);
	time_bounds bounds = make_bounds(&truth, &dice, 10, 50000), one = { bounds.at, 1, 1 };

	EXPECT_FALSE(clock_fit(&(time_bounds){ 0 }, NO_CLOCK, 0).known);
	EXPECT_FALSE(clock_fit(&one, NO_CLOCK, 0).known);
	EXPECT_TRUE(clock_fit(&one, NO_CLOCK, 25000000).known);
	bounds.at[5].first = bounds.at[5].last = 1;
	EXPECT_FALSE(clock_fit(&bounds, NO_CLOCK, 0).known);
	vec_free(&bounds);
}

TEST_HARNESS_MAIN
