// SPDX-License-Identifier: MIT
/*
 * What selftests/benchmark/cost traces:
 *
 *	call N		makes trace
 *	volley N	passes a byte from standard input to standard output, N times
 *	serve N		the same, but writes first
 */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* perf empties its sink only at a switch, so it needs one now and then to keep all the trace. */
#define CALLS_PER_SLEEP 100000
#define SLEEP_US 1000

static void nothing(void)
{
}

static bool call(long count)
{
	void (*volatile function)(void) = nothing;

	for (long i = 1; i <= count; i++) {
		function();
		if (i % CALLS_PER_SLEEP == 0 && usleep(SLEEP_US))
			return false;
	}
	return true;
}

static bool pass(bool send)
{
	char ball = 0;

	return (send ? write(STDOUT_FILENO, &ball, 1) : read(STDIN_FILENO, &ball, 1)) == 1;
}

static bool play(long count, bool serve)
{
	while (count--) {
		if (!pass(serve) || !pass(!serve))
			return false;
	}
	return true;
}

int main(int argc, char **argv)
{
	long count;

	if (argc != 3)
		return 2;
	count = strtol(argv[2], NULL, 10);
	return !(strcmp(argv[1], "call") ? play(count, !strcmp(argv[1], "serve")) : call(count));
}
