// SPDX-License-Identifier: MIT
/*
 * Built twice, to give different code at the same addresses: as the programs twin_a and twin_b,
 * and as two plugins. `twin_a DEPTH` runs its twin with one less twice: in a child, then in its
 * own place.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define CALLS 1000

#ifdef TWIN_B
#define WORK work_b
#define TWIN "./twin_a"
#else
#define WORK work_a
#define TWIN "./twin_b"
#endif

static volatile unsigned int state;

static __attribute__((noinline)) void WORK(void)
{
#ifdef TWIN_B
	for (int i = 0; i < 3; i++)
		if (state++ & 1)
			state += 4;
#else
	state += 7;
#endif
}

void (*const plugin_entry)(void) = WORK;

int main(int argc, char **argv)
{
	long depth = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
	char less[24];
	int status;

	for (int i = 0; i < CALLS; i++)
		WORK();
	if (!depth)
		return 0;
	snprintf(less, sizeof(less), "%ld", depth - 1);
	/* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork) */
	if ((depth % 2 ? fork() : vfork()) && (wait(&status) < 0 || status))
		return 1;
	execl(TWIN, TWIN, less, NULL); /* NOLINT(clang-analyzer-unix.Vfork) */
	_exit(1);
}
