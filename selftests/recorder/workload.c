// SPDX-License-Identifier: MIT
/*
 * usage: workload CASE [when-told]
 * Each case makes several windows of trace, and then meets a trigger.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The test builds this with -O1, which makes no clones and no tail calls. */
#define FUNCTION __attribute__((noinline, used))

#define CHURN_STEPS 40000
#define LIMIT_MS 300 /* as in guest.sh */
#define STATUS_DONE 42

enum {
	RETURN,
	THROW,
	LONGJMP,
	SLEEP,
};

unsigned long starts_with_tbz(unsigned long value);
void starts_with_loop(long unused0, long unused1, long count, const struct timespec *each);
typeof(starts_with_loop) jumps_to_loop, jumps_to_either, slow_before_jump;
void jumps_to_library(useconds_t time);
void smash(unsigned long garbage);
void throw_up(void);
int catches(void (*function)(int, int), int how, int depth);

static volatile unsigned long sink;
static int *volatile nowhere = (int *)16;
static unsigned long (*plugin_work)(unsigned long);
static sigjmp_buf landing;

static FUNCTION unsigned long twice(unsigned long value)
{
	return 2 * value;
}

static FUNCTION unsigned long square(unsigned long value)
{
	return value * value;
}

/* Its trace does not repeat, so a window matches the log in only one place. */
static FUNCTION void churn(int steps)
{
	unsigned long (*const work[])(unsigned long) = { twice, square, plugin_work, twice };
	static __thread unsigned long state = 1;

	while (steps--) {
		state = state * 6364136223846793005 + 1;
		sink += work[state >> 62](state);
	}
}

static FUNCTION void write_nowhere(void)
{
	*nowhere = 1;
}

static FUNCTION void inner(void (*last)(void))
{
	last();
}

static FUNCTION void middle(void (*last)(void))
{
	churn(CHURN_STEPS);
	inner(last);
	churn(CHURN_STEPS / 4);
}

static FUNCTION void outer(void (*last)(void))
{
	middle(last);
}

static FUNCTION void smash_aligned(void)
{
	smash(0x41410000);
}

/* As an overlong string does. No instruction can be at such an address. */
static FUNCTION void smash_with_text(void)
{
	smash(0x67666564636261);
}

static FUNCTION void watched(void)
{
	sink += getppid();
}

static FUNCTION void overflow(void)
{
	if (nowhere)
		overflow();
}

static void *crash_thread(void *unused)
{
	outer(write_nowhere);
	return unused;
}

static void crash_in_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, crash_thread, NULL);
	pthread_join(thread, NULL);
}

static void land(int signal)
{
	siglongjmp(landing, signal);
}

static void survive_fault(void)
{
	signal(SIGSEGV, land);
	if (!sigsetjmp(landing, 1))
		write_nowhere();
	exit(128 + SIGSEGV);
}

static void watched_in_child(void)
{
	if (!fork()) {
		watched();
		_exit(0);
	}
	wait(NULL);
}

/* Says that it has come this far, and waits to be told to go on. */
static void await_file(void)
{
	fclose(fopen("/tmp/ready", "w"));
	while (access("/tmp/go", F_OK))
		usleep(20000);
}

static void await_then_watched(void)
{
	await_file();
	outer(watched);
}

static FUNCTION void handle(int how, int depth)
{
	if (depth)
		handle(how, depth - 1);
	else if (how == THROW)
		throw_up();
	else if (how == LONGJMP)
		siglongjmp(landing, 1);
	else if (how == SLEEP)
		usleep(LIMIT_MS * 1100);
	sink++;
}

static FUNCTION void call_handle(int how, int depth)
{
	if (!sigsetjmp(landing, 0) && catches(handle, how, depth) != (how == THROW))
		abort();
}

/* Calls that were abandoned longer ago than the limit must not be taken for slow ones. */
static void slow_call(void)
{
	for (int depth = 0; depth < 4; depth++) {
		call_handle(THROW, depth);
		call_handle(LONGJMP, depth);
	}
	usleep(LIMIT_MS * 1100);
	for (int depth = 0; depth < 5; depth++)
		call_handle(RETURN, depth);
	call_handle(SLEEP, 2);
}

static FUNCTION void wait_for_disk(void)
{
	usleep(LIMIT_MS * 1100);
}

/* Nearly all of its instructions are in one callee, and nearly all of its time in the other. */
static FUNCTION void request(void)
{
	churn(CHURN_STEPS / 20);
	wait_for_disk();
}

/* No one round of the loop is over the limit. */
static void slow_loop(void)
{
	starts_with_loop(0, 0, 4, &(struct timespec){ .tv_nsec = LIMIT_MS * 1000000 / 3 });
}

/* Through a pointer, so that only the tail callee's own return can end the call. */
static void slow_tail_call(void)
{
	typeof(jumps_to_loop) *volatile function = jumps_to_loop;

	function(0, 0, 4, &(struct timespec){ .tv_nsec = LIMIT_MS * 1000000 / 3 });
}

static void slow_library_call(void)
{
	jumps_to_library(LIMIT_MS * 1100);
}

/* No call is slow. The first ends in the C library, and the second is at the same call site. */
static void quick_calls(void)
{
	typeof(jumps_to_loop) *volatile functions[] = { jumps_to_either, starts_with_loop };

	for (volatile long i = 0; i < 2; i++) {
		functions[i](0, 0, i, &(struct timespec){ 0 });
		usleep(LIMIT_MS * 1100);
	}
}

static void slow_before_library_call(void)
{
	slow_before_jump(0, 0, 4, &(struct timespec){ .tv_nsec = LIMIT_MS * 1000000 / 3 });
}

/* The same instructions on every run, on one CPU after another. */
static void shapes(void)
{
	for (int i = 0; i < 48; i++) {
		cpu_set_t cpus = { 0 };

		CPU_SET(i / 4 % 2, &cpus);
		sched_setaffinity(0, sizeof(cpus), &cpus);
		sink += starts_with_tbz(i);
		call_handle(i < 6 ? i % 3 : RETURN, i % 4);
	}
	starts_with_loop(0, 0, 3, &(struct timespec){ 0 });
}

static const struct {
	const char *name;
	void (*function)(void);
	int after_churn;
} cases[] = {
	{ "segv", write_nowhere, 1 },
	{ "null", NULL, 1 },
	{ "abort", abort, 1 },
	{ "smash", smash_aligned, 1 },
	{ "text", smash_with_text, 1 },
	{ "overflow", overflow, 0 },
	{ "thread", crash_in_thread, 0 },
	{ "survive", survive_fault, 0 },
	{ "watched", watched, 1 },
	{ "child", watched_in_child, 0 },
	{ "await", await_file, 1 },
	{ "later", await_then_watched, 0 },
	{ "slow", slow_call, 1 },
	{ "sleep", request, 0 },
	{ "loop", slow_loop, 0 },
	{ "tail", slow_tail_call, 0 },
	{ "library-tail", slow_library_call, 0 },
	{ "quick", quick_calls, 0 },
	{ "unfinished", slow_before_library_call, 0 },
	{ "shapes", shapes, 0 },
};

int main(int argc, char **argv)
{
	plugin_work = dlsym(dlopen("./plugin.so", RTLD_NOW), "plugin_work");
	if (argc == 3) {
		fclose(fopen("/tmp/ready", "w"));
		getchar();
	}
	for (size_t i = 0; argc >= 2 && i < sizeof(cases) / sizeof(*cases); i++) {
		if (strcmp(argv[1], cases[i].name) != 0)
			continue;
		if (cases[i].after_churn)
			outer(cases[i].function);
		else
			cases[i].function();
		puts("done");
		return STATUS_DONE;
	}
	return EXIT_FAILURE;
}
