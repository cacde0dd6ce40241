// SPDX-License-Identifier: MIT
/*
 * usage: requests COUNT [forever]
 * Handles requests that each make a system call. Three are far slower than the rest, and each of
 * those has its own caller and callee, so that a report shows which request it is of.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* The test builds this with -O1, which makes no clones and no tail calls. */
#define FUNCTION __attribute__((noinline, used))

#define STATUS_DONE 42

static void sleep_us(long time)
{
	nanosleep(&(struct timespec){ .tv_nsec = time * 1000 }, NULL);
}

static FUNCTION void wait_briefly(void)
{
	sleep_us(2000);
}

static FUNCTION void wait_for_disk(void)
{
	sleep_us(200000);
}

static FUNCTION void wait_for_lock(void)
{
	sleep_us(400000);
}

static FUNCTION void wait_for_peer(void)
{
	sleep_us(300000);
}

static FUNCTION void wait_for_nothing(void)
{
	sleep_us(0);
}

static FUNCTION void handle(void (*wait)(void))
{
	wait();
}

static FUNCTION void serve_disk(void)
{
	handle(wait_for_disk);
}

static FUNCTION void serve_lock(void)
{
	handle(wait_for_lock);
}

static FUNCTION void serve_peer(void)
{
	handle(wait_for_peer);
}

int main(int argc, char **argv)
{
	int count = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;

	for (int i = 0; i < count; i++) {
		if (i == count / 5)
			serve_disk();
		else if (i == count / 2)
			serve_lock();
		else if (i == count / 2 + 2)
			serve_peer();
		else
			handle(i % 50 ? wait_for_nothing : wait_briefly);
	}
	if (argc > 2) {
		fclose(fopen("/tmp/ready", "w"));
		pause();
	}
	return STATUS_DONE;
}
