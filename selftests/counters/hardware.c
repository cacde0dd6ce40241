// SPDX-License-Identifier: MIT
/* What only a PMU can show: its counters are narrow, and few. */
#include "lib/counter.h"

#define MANY 40
#define NEEDS_PMU()                                                               \
	do {                                                                      \
		if (!counts_instructions())                                       \
			SKIP(return, "this machine does not count instructions"); \
	} while (0)

SESSION_FIXTURE(pmc, 0)

/* Nothing reads the counter on the way, which would widen it by itself. */
TEST_F(pmc, an_overflow_of_32_bits_is_not_lost)
{
	const uint64_t units = (1ULL << 32) / unit_events + 100;
	struct tracetool_pmc *pmc;

	NEEDS_PMU();
	if (getenv("PMC_NO_INTERRUPTS"))
		SKIP(return, "%s", getenv("PMC_NO_INTERRUPTS"));
	pmc = ALLOCATE();
	OK(tracetool_pmc_start(pmc));
	work(units);
	OK(tracetool_pmc_stop(pmc));
	EXPECT_GT(count_of(pmc).value, UINT32_MAX);
	EXPECT_WORK(count_of(pmc).value, units);
}

TEST_F(pmc, too_many_counters_are_refused_and_the_rest_are_exact)
{
	struct tracetool_pmc *pmcs[MANY];
	int count = 0, ret;

	NEEDS_PMU();
	while (!(ret = tracetool_pmc_allocate(session, &pmcs[count], work_event, NULL)))
		ASSERT_LT(++count, MANY);
	EXPECT_REFUSAL(ret, ENOSPC, "too many counters");
	for (int i = 0; i < count; i++)
		OK(tracetool_pmc_start(pmcs[i]));
	work(50);
	for (int i = 0; i < count; i++)
		EXPECT_EQ(TRACETOOL_PMC_EXACT, count_of(pmcs[i]).state);
	tracetool_pmc_release(pmcs[0]);
	OK(tracetool_pmc_allocate(session, &pmcs[0], work_event, NULL));
}

TEST_F(pmc, counters_that_take_turns_say_so)
{
	struct tracetool_pmc *pmcs[MANY];
	int states[TRACETOOL_PMC_UNSCHEDULED + 1] = { 0 };

	NEEDS_PMU();
	for (int i = 0; i < MANY; i++) {
		pmcs[i] = ALLOCATE(.flags = TRACETOOL_PMC_MULTIPLEX);
		OK(tracetool_pmc_start(pmcs[i]));
	}
	work(30);
	for (int i = 0; i < MANY; i++) {
		struct tracetool_pmc_count count = count_of(pmcs[i]);

		states[count.state]++;
		EXPECT_EQ(count.state == TRACETOOL_PMC_UNSCHEDULED, !count.time_running);
		if (count.state == TRACETOOL_PMC_EXACT)
			EXPECT_GE(count.value, 29 * unit_events);
	}
	EXPECT_GT(states[TRACETOOL_PMC_MULTIPLEXED], 0);
	EXPECT_GT(states[TRACETOOL_PMC_UNSCHEDULED], 0);
}

TEST_HARNESS_MAIN
