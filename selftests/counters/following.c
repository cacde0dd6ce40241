// SPDX-License-Identifier: MIT
/* Whom a counter counts. */
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>

#include "lib/counter.h"

#define THREADS 64
#define MOVES 2

SESSION_FIXTURE(pmc, 0)

/* Between the test and a child. */
static struct {
	sem_t ready, go;
} * gate;

static pid_t spawn(void (*run)(void))
{
	pid_t pid;

	if (!gate) {
		gate = mmap(NULL, sizeof(*gate), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1,
			    0);
		NEED(!sem_init(&gate->ready, true, 0) && !sem_init(&gate->go, true, 0));
	}
	pid = fork();
	if (!pid) {
		warm_up();
		run();
		_exit(0);
	}
	sem_wait(&gate->ready);
	return pid;
}

static void stand_ready(void)
{
	sem_post(&gate->ready);
	sem_wait(&gate->go);
}

static void finish(pid_t pid)
{
	int status;

	sem_post(&gate->go);
	NEED(waitpid(pid, &status, 0) == pid && !status);
}

static void work_in_turns(void)
{
	stand_ready();
	for (int i = 0; i < 10; i++) {
		work(1);
		sched_yield();
	}
}

static void work_for_ever(void)
{
	sem_post(&gate->ready);
	for (;;) {
		work(1);
		sched_yield();
	}
}

TEST_F(pmc, a_busy_neighbour_is_excluded)
{
	struct tracetool_pmc *pmc = ALLOCATE(), *other = ALLOCATE();
	pid_t target, neighbour;

	pin(0);
	target = spawn(work_in_turns);
	neighbour = spawn(work_for_ever);
	OK(tracetool_pmc_attach(pmc, target) ?: tracetool_pmc_attach(other, neighbour));
	OK(tracetool_pmc_start(pmc) ?: tracetool_pmc_start(other));
	finish(target);
	while (count_of(other).value < 2 * unit_events)
		sched_yield();
	kill(neighbour, SIGKILL);
	waitpid(neighbour, NULL, 0);
	EXPECT_WORK(count_of(pmc).value, 10);
}

static pthread_barrier_t barrier;

/* All is done once before the count starts, so that nothing is new to the thread. */
static void *wander(void *number)
{
	pin((intptr_t)number);
	warm_up();
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	for (int move = 1; move <= MOVES; move++) {
		pin((intptr_t)number + move);
		work(1);
		sched_yield();
	}
	return NULL;
}

/* Half of the threads are there to be attached, and half must inherit the counter. */
static void run_threads(void)
{
	pthread_t threads[THREADS];

	pthread_barrier_init(&barrier, NULL, THREADS + 1);
	for (intptr_t i = 0; i < THREADS; i++) {
		if (i == THREADS / 2)
			stand_ready();
		NEED(!pthread_create(&threads[i], NULL, wander, (void *)i));
	}
	pthread_barrier_wait(&barrier);
	stand_ready();
	pthread_barrier_wait(&barrier);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

TEST_F(pmc, threads_that_migrate_and_exit_add_up)
{
	const struct tracetool_pmc_options plain = { 0 };
	struct tracetool_pmc *pmc = ALLOCATE(), *moves;
	pid_t target = spawn(run_threads);
	bool sees_moves = !tracetool_pmc_allocate(session, &moves, "cpu-migrations", &plain);

	OK(tracetool_pmc_attach(pmc, target));
	OK(sees_moves ? tracetool_pmc_attach(moves, target) : 0);
	sem_post(&gate->go);
	sem_wait(&gate->ready);
	OK(tracetool_pmc_start(pmc));
	OK(sees_moves ? tracetool_pmc_start(moves) : 0);
	finish(target);
	EXPECT_WORK(count_of(pmc).value, THREADS * MOVES);
	EXPECT_EQ(TRACETOOL_PMC_EXACT, count_of(pmc).state);
	if (sees_moves && pin(0) != pin(1))
		EXPECT_GE(count_of(moves).value, THREADS * MOVES);
}

static void *work_in_thread(void *units)
{
	work((uintptr_t)units);
	return NULL;
}

/* What a fork and a new thread cost is not known, so the count is taken to the nearest ten. */
static void run_family(void)
{
	pthread_t thread;
	pid_t child;

	stand_ready();
	work(10);
	NEED(!pthread_create(&thread, NULL, work_in_thread, (void *)20) &&
	     !pthread_join(thread, NULL));
	child = fork();
	if (!child)
		work(40);
	else
		waitpid(child, NULL, 0);
}

static uint64_t family_units(struct tracetool_pmc *pmc)
{
	pid_t target = spawn(run_family);
	uint64_t value;

	NEED(!tracetool_pmc_attach(pmc, target) && !tracetool_pmc_start(pmc));
	finish(target);
	value = count_of(pmc).value;
	tracetool_pmc_release(pmc);
	return (value / unit_events + 5) / 10 * 10;
}

TEST_F(pmc, each_scope_follows_what_it_should)
{
	EXPECT_EQ(10, family_units(ALLOCATE(.scope = TRACETOOL_PMC_THREAD)));
	EXPECT_EQ(30, family_units(ALLOCATE(.scope = TRACETOOL_PMC_PROCESS)));
	EXPECT_EQ(70, family_units(ALLOCATE(.flags = TRACETOOL_PMC_DESCENDANTS)));
}

static void work_twice(void)
{
	stand_ready();
	work(10);
	stand_ready();
	work(10);
}

TEST_F(pmc, detaching_keeps_the_count_and_ends_it)
{
	struct tracetool_pmc *pmc = ALLOCATE();
	pid_t first = spawn(work_twice), second;

	OK(tracetool_pmc_attach(pmc, first) ?: tracetool_pmc_start(pmc));
	EXPECT_REFUSAL(tracetool_pmc_attach(pmc, first), EEXIST, "attached already");
	sem_post(&gate->go);
	sem_wait(&gate->ready);
	OK(tracetool_pmc_detach(pmc, first));
	finish(first);
	EXPECT_WORK(count_of(pmc).value, 10);
	EXPECT_REFUSAL(tracetool_pmc_detach(pmc, first), ESRCH, "not attached");

	second = spawn(work_in_turns);
	OK(tracetool_pmc_attach(pmc, second));
	finish(second);
	EXPECT_WORK(count_of(pmc).value, 20);
}

TEST_F(pmc, a_vanished_target_is_refused)
{
	struct tracetool_pmc *pmc = ALLOCATE();
	pid_t target = spawn(stand_ready);
	siginfo_t zombie;

	sem_post(&gate->go);
	waitid(P_PID, target, &zombie, WEXITED | WNOWAIT);
	EXPECT_REFUSAL(tracetool_pmc_attach(pmc, target), ESRCH, "may have exited");
	waitpid(target, NULL, 0);
	EXPECT_REFUSAL(tracetool_pmc_attach(pmc, target), ESRCH, "may have exited");
}

TEST_HARNESS_MAIN
