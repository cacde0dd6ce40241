// SPDX-License-Identifier: MIT
/* Programs to trace, whose source dictates how often each function is called. */
#include <dlfcn.h>
#include <err.h>
#include <link.h>
#include <linux/capability.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define THREADS 6
#define MANY_CPUS 4
#define STEPS 999 /* in a round */
#define PLUGIN_CALLS 777
#define CLOCK_CALLS 100
#define SYSTEM_CALLS 50
#define NOBODY 65534

#define COUNTED __attribute__((noinline))

static sem_t turns[THREADS];
static long rounds;

static COUNTED unsigned int rare(unsigned int state)
{
	return state * 69069 + 1;
}

static COUNTED unsigned int common(unsigned int state)
{
	/* A path that depends on the data, so that no two stretches of trace are alike. */
	for (unsigned int left = state >> 30; left; left--)
		state ^= state >> 7;
	return state * 1664525 + 1013904223;
}

static COUNTED unsigned int round_of_steps(unsigned int state)
{
	static unsigned int (*volatile steps[])(unsigned int) = { rare, common, common };

	for (int i = 0; i < STEPS; i++) {
		state = steps[i % 3](state);
		if (i % 256 == 0)
			sched_yield();
	}
	return state;
}

/* Left to itself, the scheduler may never use the last of many CPUs. */
static void visit_cpu(int cpu)
{
	cpu_set_t allowed, one;

	if (sched_getaffinity(0, sizeof(allowed), &allowed) || CPU_COUNT(&allowed) < MANY_CPUS ||
	    !CPU_ISSET(cpu, &allowed))
		return;
	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	sched_setaffinity(0, sizeof(one), &one);
	sched_setaffinity(0, sizeof(allowed), &allowed);
}

/* Each round wakes the next thread and waits for the one before, so they switch and migrate. */
static COUNTED void *worker(void *turn)
{
	long index = (sem_t *)turn - turns;
	volatile unsigned int state = index;

	visit_cpu(index);
	for (long i = 0; i < rounds; i++) {
		state = round_of_steps(state);
		sem_post(&turns[(index + 1) % THREADS]);
		sem_wait(turn);
	}
	return NULL;
}

static void run_threads(void)
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		sem_init(&turns[i], 0, 0);
	for (int i = 0; i < THREADS; i++)
		if (pthread_create(&threads[i], NULL, worker, &turns[i]))
			errx(1, "no thread");
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	puts("threads done");
}

static void *run_plugin(const char *path)
{
	void *plugin = dlopen(path, RTLD_NOW);
	void (*const *work)(void) = plugin ? dlsym(plugin, "plugin_entry") : NULL;

	if (!work)
		errx(1, "%s", dlerror());
	for (int i = 0; i < PLUGIN_CALLS; i++)
		(*work)();
	return plugin;
}

/* Prints where each one's first page was. */
static void run_plugins(char **paths)
{
	for (; *paths; paths++) {
		struct link_map *plugin = run_plugin(*paths);

		printf("%#lx\n", plugin->l_addr);
		dlclose(plugin);
	}
}

static void run_clock(void)
{
	struct timespec now;

	for (int i = 0; i < CLOCK_CALLS; i++)
		clock_gettime(CLOCK_MONOTONIC, &now);
}

static void run_system_calls(void)
{
	for (int i = 0; i < SYSTEM_CALLS; i++)
		getppid();
}

static void *helper(void *barrier)
{
	for (volatile unsigned int state = 0;;) {
		pthread_barrier_wait(barrier);
		state = round_of_steps(state);
		pthread_barrier_wait(barrier);
	}
	return NULL;
}

/*
 * Answers each byte of its input with a line, after a round in each thread and a run of the plugin,
 * all of which it had from the start. It fails if it is stopped or interrupted while it waits.
 */
static void run_server(const char *plugin)
{
	struct epoll_event event = { .events = EPOLLIN };
	int waiter = epoll_create1(0);
	static pthread_barrier_t barrier;
	pthread_t thread;
	char request;

	epoll_ctl(waiter, EPOLL_CTL_ADD, STDIN_FILENO, &event);
	pthread_barrier_init(&barrier, NULL, THREADS + 1);
	for (int i = 0; i < THREADS; i++)
		if (pthread_create(&thread, NULL, helper, &barrier))
			errx(1, "no thread");
	do {
		pthread_barrier_wait(&barrier);
		run_plugin(plugin);
		pthread_barrier_wait(&barrier);
		dprintf(STDOUT_FILENO, "served\n");
		if (epoll_wait(waiter, &event, 1, -1) != 1)
			err(1, "disturbed");
	} while (read(STDIN_FILENO, &request, 1) == 1 && request != 'q');
}

/* The recorder, its parent, is stopped until both files have gone. Ends with its input. */
static void run_vanish(const char *self)
{
	run_plugin("./doomed.so");
	if (unlink("doomed.so") || rename("impostor", self) || kill(getppid(), SIGCONT))
		err(1, "cannot vanish");
	getchar();
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	if (!strcmp(mode, "threads") && argc == 3) {
		rounds = strtol(argv[2], NULL, 10);
		run_threads();
	} else if (!strcmp(mode, "plugins")) {
		run_plugins(argv + 2);
	} else if (!strcmp(mode, "clock")) {
		run_clock();
	} else if (!strcmp(mode, "syscalls")) {
		run_system_calls();
	} else if (!strcmp(mode, "serve") && argc == 3) {
		run_server(argv[2]);
	} else if (!strcmp(mode, "vanish")) {
		run_vanish(argv[0]);
	} else if (!strcmp(mode, "unprivileged") && argc > 2) {
		if (!setuid(NOBODY))
			execvp(argv[2], argv + 2);
		err(2, "%s", argv[2]);
	} else if (!strcmp(mode, "no-ipc-lock") && argc > 2) {
		if (!prctl(PR_CAPBSET_DROP, CAP_IPC_LOCK))
			execvp(argv[2], argv + 2);
		err(2, "%s", argv[2]);
	} else {
		errx(2,
		     "give threads ROUNDS, plugins FILE..., clock, syscalls, serve FILE, vanish, unprivileged COMMAND or no-ipc-lock COMMAND");
	}
	return 0;
}
