// SPDX-License-Identifier: MIT
/* One thread's counter: starting, stopping, reading and writing it. */
#include "lib/counter.h"

SESSION_FIXTURE(pmc, 0)

TEST_F(pmc, known_work_counts_as_its_size)
{
	struct tracetool_pmc *pmc = ALLOCATE();

	EXPECT_EQ(0, count_of(pmc).value);
	OK(tracetool_pmc_start(pmc));
	work(20);
	OK(tracetool_pmc_stop(pmc));
	EXPECT_WORK(count_of(pmc).value, 20);
	EXPECT_EQ(TRACETOOL_PMC_EXACT, count_of(pmc).state);
	EXPECT_GT(count_of(pmc).time_running, 0);
}

TEST_F(pmc, a_stopped_counter_stands_still)
{
	struct tracetool_pmc *pmc = ALLOCATE();
	struct tracetool_pmc_count stopped;

	OK(tracetool_pmc_attach(pmc, 0));
	work(3);
	EXPECT_EQ(0, count_of(pmc).value);
	OK(tracetool_pmc_start(pmc));
	work(5);
	OK(tracetool_pmc_start(pmc));
	OK(tracetool_pmc_stop(pmc));
	stopped = count_of(pmc);
	work(3);
	OK(tracetool_pmc_stop(pmc));
	EXPECT_EQ(stopped.value, count_of(pmc).value);
	EXPECT_EQ(stopped.time_enabled, count_of(pmc).time_enabled);
	OK(tracetool_pmc_start(pmc));
	work(7);
	EXPECT_WORK(count_of(pmc).value, 12);
}

TEST_F(pmc, a_written_value_reads_back_and_counts_on)
{
	const uint64_t values[] = { 12345, UINT32_MAX, 0xfedcba9876543210, UINT64_MAX };
	struct tracetool_pmc *pmc = ALLOCATE();

	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		OK(tracetool_pmc_write(pmc, values[i]));
		EXPECT_EQ(values[i], count_of(pmc).value);
		EXPECT_EQ(0, count_of(pmc).time_enabled);
		OK(tracetool_pmc_start(pmc));
		work(5);
		OK(tracetool_pmc_stop(pmc));
		EXPECT_WORK(count_of(pmc).value - values[i], 5);
	}
}

/* The inner counter runs only while the outer does, so it can differ only by what a swap drops. */
TEST_F(pmc, swaps_lose_nothing)
{
	struct tracetool_pmc *outer = ALLOCATE(.flags = TRACETOOL_PMC_MULTIPLEX);
	struct tracetool_pmc *inner = ALLOCATE();
	struct tracetool_pmc_count old;
	uint64_t sum = 0, all;

	OK(tracetool_pmc_attach(inner, 0));
	OK(tracetool_pmc_start(outer));
	OK(tracetool_pmc_start(inner));
	for (int i = 0; i < 10; i++) {
		work(2);
		OK(tracetool_pmc_swap(inner, 1000, &old));
		sum += old.value - (i ? 1000 : 0);
	}
	all = count_of(outer).value;
	EXPECT_WORK(sum, 20);
	EXPECT_LE(sum, all);
	EXPECT_LT(all - sum, unit_events / 10);
}

TEST_F(pmc, a_system_counter_sees_its_cpu)
{
	struct tracetool_pmc_options options = { .scope = TRACETOOL_PMC_SYSTEM, .cpu = pin(1) };
	struct tracetool_pmc *pmc;
	uint64_t stopped;
	int ret = tracetool_pmc_allocate(session, &pmc, work_event, &options);

	if (ret == -EACCES)
		SKIP(return, "%s", tracetool_pmc_error());
	OK(ret);
	work(1);
	EXPECT_EQ(0, count_of(pmc).value);
	OK(tracetool_pmc_start(pmc));
	if (!fork()) {
		work(5);
		_exit(0);
	}
	wait(NULL);
	OK(tracetool_pmc_stop(pmc));
	stopped = count_of(pmc).value;
	EXPECT_GE(stopped, 5 * unit_events * 99 / 100);
	work(1);
	EXPECT_EQ(stopped, count_of(pmc).value);
	EXPECT_REFUSAL(tracetool_pmc_attach(pmc, 0), EINVAL, "takes no target");
}

static int allocate(const char *event, struct tracetool_pmc_options options)
{
	struct tracetool_pmc *pmc;

	return tracetool_pmc_allocate(session, &pmc, event, &options);
}

#define TRY(event, ...) allocate(event, (struct tracetool_pmc_options){ __VA_ARGS__ })

TEST_F(pmc, bad_requests_say_why)
{
	EXPECT_REFUSAL(TRY("page-fualts"), ENOENT, "did you mean page-faults");
	EXPECT_REFUSAL(TRY("software/config=999/u"), EOPNOTSUPP, "lacks it");
	EXPECT_REFUSAL(TRY(work_event, .scope = TRACETOOL_PMC_SYSTEM, .cpu = 4000), ENODEV,
		       "CPU 4000 is not online");
	EXPECT_REFUSAL(TRY(work_event, .mode = TRACETOOL_PMC_SAMPLING), EINVAL, "needs a period");
	EXPECT_REFUSAL(TRY(work_event, .period = 5), EINVAL, "sampling mode");
	EXPECT_REFUSAL(TRY(work_event, .mode = TRACETOOL_PMC_SAMPLING, .period = 1U << 30,
			   .flags = TRACETOOL_PMC_FREQUENCY),
		       EINVAL, "perf_event_max_sample_rate");
	EXPECT_REFUSAL(TRY(work_event, .flags = 1U << 31), EINVAL, "does not know");
}

static int is_named(const struct tracetool_pmc_name *event, void *name)
{
	return !strcmp(event->name, name);
}

static int has_page_faults(const struct tracetool_pmc_class *class, void *capabilities)
{
	*(uint32_t *)capabilities = class->capabilities;
	return tracetool_pmc_for_each_event(class->name, is_named, "page-faults");
}

TEST_F(pmc, classes_list_their_events)
{
	uint32_t capabilities = 0;

	EXPECT_EQ(1, tracetool_pmc_for_each_class(has_page_faults, &capabilities));
	EXPECT_TRUE(capabilities & TRACETOOL_PMC_CAP_SAMPLING);
	EXPECT_REFUSAL(tracetool_pmc_for_each_event("sofware", is_named, "page-faults"), ENOENT,
		       "did you mean software");
}

TEST_HARNESS_MAIN
