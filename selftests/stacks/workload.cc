// SPDX-License-Identifier: MIT
/*
 * Leaves its functions in every unusual way, and calls a probe_*() after each. With an argument,
 * a probe prints its stack as the unwinder of libgcc finds it, from the real stack and DWARF.
 */
#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define FUNCTION extern "C" __attribute__((noipa))
#define TAIL_CALLER FUNCTION __attribute__((optimize("optimize-sibling-calls")))
#define PROBE(name)                          \
	FUNCTION void probe_##name(void)     \
	{                                    \
		if (printing)                \
			print_stack();       \
	}

static bool printing;
static volatile int sink, alarmed;
static jmp_buf landing;
static sigjmp_buf rescue;
static ucontext_t scheduler, fibre;

static __attribute__((noipa)) void print_stack(void)
{
	void *frames[64];
	Dl_info info;

	for (int i = backtrace(frames, 64); i--;)
		if (dladdr((char *)frames[i] - 1, &info) && info.dli_sname)
			printf("%s%c", info.dli_sname, i > 1 ? ';' : '\n');
	fflush(stdout);
}

PROBE(tail)
PROBE(after_tail)
PROBE(callback)
PROBE(recursion)
PROBE(longjmp)
PROBE(cleanup)
PROBE(catch)
PROBE(handler)
PROBE(after_signal)
PROBE(alarm)
PROBE(after_alarm)
PROBE(after_fault)
PROBE(thread)
PROBE(child)
PROBE(fibre)
PROBE(scheduler)
PROBE(end)

TAIL_CALLER void tail_second(void)
{
	probe_tail();
}

TAIL_CALLER void tail_first(void)
{
	tail_second();
}

FUNCTION void tail_calls(void)
{
	tail_first();
	probe_after_tail();
}

FUNCTION int order(const void *a, const void *b)
{
	probe_callback();
	return *(const int *)a - *(const int *)b;
}

FUNCTION void library_calls(void)
{
	int numbers[] = { 2, 1 };

	qsort(numbers, 2, sizeof(*numbers), order);
}

FUNCTION void recurse(int depth)
{
	if (depth)
		recurse(depth - 1);
	else
		probe_recursion();
}

/* The jump passes two calls of the function that it lands in. */
FUNCTION void jumper(int depth)
{
	if (depth == 1 && setjmp(landing))
		probe_longjmp();
	else if (depth < 3)
		jumper(depth + 1);
	else
		longjmp(landing, 1);
}

struct cleanup {
	__attribute__((always_inline)) ~cleanup()
	{
		probe_cleanup();
	}
};

FUNCTION void thrower(int depth)
{
	cleanup each;

	if (depth)
		thrower(depth - 1);
	else
		throw depth;
}

FUNCTION void catcher(void)
{
	try {
		thrower(2);
	} catch (int) {
		probe_catch();
	}
}

FUNCTION void on_signal(int)
{
	probe_handler();
}

FUNCTION void signaller(void)
{
	signal(SIGUSR1, on_signal);
	raise(SIGUSR1);
	probe_after_signal();
}

FUNCTION void on_alarm(int)
{
	probe_alarm();
	alarmed = 1;
}

/* The timer counts time in user space, so it strikes in the loop. */
FUNCTION void spinner(void)
{
	struct itimerval soon = { {}, { 0, 1000 } };

	signal(SIGVTALRM, on_alarm);
	setitimer(ITIMER_VIRTUAL, &soon, NULL);
	while (!alarmed)
		continue;
	probe_after_alarm();
}

FUNCTION void on_fault(int)
{
	siglongjmp(rescue, 1);
}

FUNCTION void fault(int *nowhere)
{
	sink = *nowhere;
}

FUNCTION void survivor(void)
{
	signal(SIGSEGV, on_fault);
	if (!sigsetjmp(rescue, 1))
		fault(NULL);
	probe_after_fault();
}

FUNCTION void *worker(void *)
{
	probe_thread();
	return NULL;
}

FUNCTION void threads(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, worker, NULL);
	pthread_join(thread, NULL);
}

FUNCTION bool forker(void)
{
	if (fork())
		return wait(NULL) < 0;
	probe_child();
	return true;
}

FUNCTION void fibre_main(void)
{
	for (;;) {
		probe_fibre();
		swapcontext(&fibre, &scheduler);
	}
}

FUNCTION void schedule(void)
{
	static char stack[1 << 18];

	getcontext(&fibre);
	fibre.uc_stack = { stack, 0, sizeof(stack) };
	makecontext(&fibre, fibre_main, 0);
	for (int i = 0; i < 3; i++) {
		swapcontext(&scheduler, &fibre);
		probe_scheduler();
	}
}

/* Two instructions for each turn, and one to return. */
extern "C" void spin(long turns);
asm(".pushsection .text; .type spin, %function\n"
    "spin: subs x0, x0, #1; b.ne spin; ret\n"
    ".size spin, . - spin; .popsection");

FUNCTION void slow_caller(void)
{
	spin(50000);
}

/* The test gives it a name that is markup too: </script><img src=x onerror="document.title=1"> */
FUNCTION void oddly_named(void)
{
	sink = 1;
}

int main(int argc, char **)
{
	printing = argc > 1;
	tail_calls();
	library_calls();
	recurse(3);
	jumper(0);
	catcher();
	signaller();
	spinner();
	survivor();
	threads();
	if (forker())
		return 0;
	schedule();
	spin(300);
	spin(10);
	slow_caller();
	oddly_named();
	probe_end();
	return 0;
}
