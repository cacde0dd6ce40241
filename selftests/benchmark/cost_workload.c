// SPDX-License-Identifier: MIT
/*
 * What selftests/benchmark/cost traces:
 *
 *	call N		makes trace
 *	volley N	passes a byte from standard input to standard output, N times
 *	serve N		the same, but writes first
 *	write N		generates N functions in memory that is writable and executable
 *	flip N		the same, in memory that is only one of those at a time
 */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* perf empties its sink only at a switch, so it needs one now and then to keep all the trace. */
#define CALLS_PER_SLEEP 100000
#define SLEEP_US 1000
#define FUNCTION_SIZE 512
#define AREA_SIZE 65536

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

/* Like LuaJIT, it changes the permissions of a whole area for each function. */
static bool generate(long count, bool flips)
{
	const int writable = PROT_READ | PROT_WRITE | (flips ? 0 : PROT_EXEC);
	char *area = NULL;

	for (long at = 0; at < count * FUNCTION_SIZE; at += FUNCTION_SIZE) {
		char *code;

		if (at % AREA_SIZE == 0)
			area = mmap(NULL, AREA_SIZE, writable, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		if (area == MAP_FAILED || (flips && mprotect(area, AREA_SIZE, writable)))
			return false;
		code = memset(area + at % AREA_SIZE, 1, FUNCTION_SIZE);
		__builtin___clear_cache(code, code + FUNCTION_SIZE);
		if (flips && mprotect(area, AREA_SIZE, PROT_READ | PROT_EXEC))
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
	if (!strcmp(argv[1], "write") || !strcmp(argv[1], "flip"))
		return !generate(count, !strcmp(argv[1], "flip"));
	return !(strcmp(argv[1], "call") ? play(count, !strcmp(argv[1], "serve")) : call(count));
}
