// SPDX-License-Identifier: MIT
/* Every kind of branch, with system calls, page faults and sleeps among them. */
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#define ROUNDS 4

static int values[64];

static int order(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

static int fibonacci(int n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

/* Each move ends a fragment of trace, and starts the next on another trace unit. */
static void move_to(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	sched_setaffinity(0, sizeof(set), &set);
}

/* With arguments, it goes on to run them. */
int main(int argc, char **argv)
{
	for (int round = 0; round < ROUNDS; round++) {
		move_to(round % 2);
		for (int i = 0; i < 64; i++)
			values[i] = fibonacci((i * 7 + round) % 9) ^ i;
		qsort(values, 64, sizeof(*values), order);
	}
	if (argc > 1)
		execv(argv[1], argv + 1);
	return argc > 1;
}
