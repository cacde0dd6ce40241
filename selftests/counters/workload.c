// SPDX-License-Identifier: MIT
/*
 * usage: workload spin|fault|busy|threads|wait COUNT
 *
 * spin and fault run three times COUNT turns or faults in the major function, and COUNT in the
 * minor. busy spins COUNT times for 2 ms or longer. threads has worker-1 and worker-2 take one
 * and two times COUNT faults; with wait, they first print a line and wait for one.
 */
#include <pthread.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

#define WITHOUT_HARNESS
#include "lib/test.h"
#include "lib/work.h"

static pthread_barrier_t barrier;
static uint64_t count;

static void *run_worker(void *name)
{
	char *page = NULL;

	prctl(PR_SET_NAME, name);
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	fault_major(&page, strcmp(name, "worker-1") != 0 ? 2 * count : count);
	return NULL;
}

static void run_workers(bool wait)
{
	pthread_t threads[2];

	pthread_barrier_init(&barrier, NULL, 3);
	NEED(!pthread_create(&threads[0], NULL, run_worker, "worker-1") &&
	     !pthread_create(&threads[1], NULL, run_worker, "worker-2"));
	pthread_barrier_wait(&barrier);
	if (wait)
		NEED(puts("ready") >= 0 && !fflush(stdout) && getchar() == '\n');
	pthread_barrier_wait(&barrier);
	pthread_join(threads[0], NULL);
	pthread_join(threads[1], NULL);
}

/* One stall of an emulated machine could use up a single long while. */
static void spin_for_a_while(void)
{
	clock_t start = clock();

	do
		spin_major(20000);
	while (clock() - start < CLOCKS_PER_SEC / 500);
}

int main(int argc, char **argv)
{
	char *page = NULL;

	NEED(argc == 3);
	count = strtoull(argv[2], NULL, 10);
	if (!strcmp(argv[1], "spin")) {
		spin_major(3 * count);
		spin_minor(count);
	} else if (!strcmp(argv[1], "fault")) {
		fault_major(&page, 3 * count);
		fault_minor(&page, count);
	} else if (!strcmp(argv[1], "busy")) {
		while (count--)
			spin_for_a_while();
	} else {
		run_workers(!strcmp(argv[1], "wait"));
	}
	return 0;
}
