// SPDX-License-Identifier: MIT
#include <poll.h>
#include <pthread.h>
#include <time.h>

#include "lib/counter.h"

#define SMALL_BUFFER (64 * 1024)

SESSION_FIXTURE(pmc, SMALL_BUFFER)

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC_RAW, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static struct tracetool_pmc *sampler(const char *event, uint64_t period, uint32_t flags)
{
	return allocated(event, (struct tracetool_pmc_options){ .mode = TRACETOOL_PMC_SAMPLING,
								.flags = flags,
								.period = period });
}

static void take_faults(uint64_t faults)
{
	char *page = NULL;

	fault_major(&page, faults);
}

TEST_F(pmc, samples_split_as_the_work_does)
{
	struct tracetool_pmc *pmc = sampler(work_event, unit_events / 10, 0);
	const struct tracetool_pmc_sample *sample;
	uint64_t earliest = now(), latest;
	int cpu = pin(1), major = 0, minor = 0;

	if (counts_instructions() && getenv("PMC_NO_INTERRUPTS"))
		SKIP(return, "%s", getenv("PMC_NO_INTERRUPTS"));
	OK(tracetool_pmc_start(pmc));
	work(30);
	work_minor(10);
	OK(tracetool_pmc_stop(pmc));
	latest = now();
	work(2);
	while ((sample = tracetool_pmc_next_sample(session))) {
		major += is_in_major(sample->address);
		minor += is_in_minor(sample->address);
		ASSERT_TRUE(sample->time >= earliest && sample->time <= latest);
		earliest = sample->time;
		ASSERT_EQ(tracetool_pmc_id(pmc), sample->id);
		ASSERT_EQ(unit_events / 10, sample->period);
		ASSERT_EQ(cpu, sample->cpu);
		ASSERT_EQ(getpid(), sample->pid);
		ASSERT_EQ(gettid(), sample->tid);
		ASSERT_EQ(0, sample->lost);
	}
	EXPECT_LE(abs(major - 300), 3);
	EXPECT_LE(abs(minor - 100), 3);
	EXPECT_WORK(count_of(pmc).value, 40);
}

TEST_F(pmc, a_timer_samples_at_a_frequency)
{
	struct tracetool_pmc *pmc = sampler("cpu-clock:u", 500, TRACETOOL_PMC_FREQUENCY);
	const struct tracetool_pmc_sample *sample;
	int found = 0;

	OK(tracetool_pmc_start(pmc));
	while (found < 5) {
		spin_minor(2000);
		while ((sample = tracetool_pmc_next_sample(session))) {
			found += is_in_minor(sample->address);
			ASSERT_EQ(1000000000 / 500, sample->period);
			ASSERT_FALSE(sample->flags & TRACETOOL_PMC_IN_KERNEL);
		}
	}
}

struct received {
	uint64_t samples, lost;
};

static void receive(struct received *received)
{
	const struct tracetool_pmc_sample *sample;

	while ((sample = tracetool_pmc_next_sample(session))) {
		received->samples++;
		received->lost += sample->lost;
	}
}

TEST_F(pmc, lost_samples_are_counted_exactly)
{
	struct tracetool_pmc *pmc = sampler("page-faults:u", 1, 0);
	struct received received = { 0 };
	struct tracetool_pmc_count count;

	pin(0);
	OK(tracetool_pmc_start(pmc));
	take_faults(2000);
	OK(tracetool_pmc_stop(pmc));
	receive(&received);
	count = count_of(pmc);
	EXPECT_GT(count.lost, 500);
	EXPECT_EQ(count.value, received.samples + count.lost);

	OK(tracetool_pmc_start(pmc));
	take_faults(1);
	OK(tracetool_pmc_stop(pmc));
	receive(&received);
	EXPECT_EQ(count.lost, received.lost);
}

static void *fault_on_own_cpu(void *number)
{
	pin((intptr_t)number);
	take_faults(1000);
	return NULL;
}

TEST_F(pmc, a_reader_is_woken_while_cpus_write_at_once)
{
	struct tracetool_pmc *pmc = sampler("page-faults:u", 1, 0);
	struct pollfd polled = { .fd = tracetool_pmc_fd(session), .events = POLLIN };
	struct received received = { 0 };
	pthread_t threads[4];

	OK(tracetool_pmc_start(pmc));
	for (intptr_t i = 0; i < ARRAY_SIZE(threads); i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, fault_on_own_cpu, (void *)i));
	while (received.samples < 1000) {
		ASSERT_EQ(1, poll(&polled, 1, -1));
		receive(&received);
	}
	for (int i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
	OK(tracetool_pmc_stop(pmc));
	receive(&received);
	EXPECT_GE(count_of(pmc).value, 4000);
	EXPECT_EQ(count_of(pmc).value, received.samples + count_of(pmc).lost);
}

static __attribute__((noreturn)) void fork_and_fault(void)
{
	for (;;) {
		pid_t child = fork();

		take_faults(50);
		if (!child)
			_exit(0);
		waitpid(child, NULL, 0);
	}
}

static void await_sample(void)
{
	while (!tracetool_pmc_next_sample(session))
		sched_yield();
	while (tracetool_pmc_next_sample(session))
		;
}

static struct tracetool_pmc *follow(pid_t target, const char *event, uint64_t period)
{
	struct tracetool_pmc *pmc = sampler(event, period, TRACETOOL_PMC_DESCENDANTS);

	NEED(!tracetool_pmc_attach(pmc, target) && !tracetool_pmc_start(pmc));
	return pmc;
}

/* For the debug kernel to watch: a counter is released, and its owner killed, in mid-sample. */
TEST_F(pmc, counters_can_end_at_any_moment)
{
	struct tracetool_pmc *pmc;
	pid_t target = fork();
	int status;

	if (!target)
		fork_and_fault();
	for (int round = 0; round < 6; round++) {
		pid_t owner = fork();

		if (owner) {
			ASSERT_EQ(owner, waitpid(owner, &status, 0));
			EXPECT_EQ(SIGKILL, WTERMSIG(status));
			continue;
		}
		NEED(!session_begin(SMALL_BUFFER));
		follow(target, "cpu-clock:u", 500000);
		pmc = follow(target, "page-faults:u", 1);
		await_sample();
		tracetool_pmc_release(pmc);
		follow(target, "page-faults:u", 1);
		await_sample();
		raise(SIGKILL);
	}
	kill(target, SIGKILL);
	waitpid(target, NULL, 0);
}

TEST_HARNESS_MAIN
