// SPDX-License-Identifier: MIT
/* Calls whose least durations are known. */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define CALLS 10
#define NAP_NS 5000000
#define SPINS 5000

#define COUNTED __attribute__((noipa))

static volatile int sum;
static int program;

/* Mapping code ends a segment, so each call has a swap as well as a sleep. */
static COUNTED void nap(void)
{
	syscall(SYS_nanosleep, &(struct timespec){ .tv_nsec = NAP_NS }, NULL);
	sum += mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, program, 0) != MAP_FAILED;
}

/* It calls nothing, so no timestamp comes as the trace returns to it. */
static COUNTED void handle(void)
{
	for (int i = 0; i < SPINS; i++)
		sum++;
}

static COUNTED void dispatch(void)
{
	handle();
	sum++;
}

static COUNTED void serve(void)
{
	nap();
	dispatch();
	sum++;
}

static COUNTED void pass_on(void)
{
	nap();
}

int main(int argc, char **argv)
{
	program = open("/bin/sh", O_RDONLY);
	for (int i = 0; i < CALLS; i++) {
		if (argc > 1 && !strcmp(argv[1], "requests")) {
			serve();
			pass_on();
		} else {
			nap();
		}
	}
	return 0;
}
