// SPDX-License-Identifier: MIT
/*
 * usage: crowd [crash|slow]
 * Makes calls that a page's timeline has no room for: brief, deep, and in one of many threads.
 */
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#define FUNCTION __attribute__((noipa))
#define THREADS 52
#define DEPTH 150
#define REQUESTS 70000

static long total;
static long *visits = &total;

static inline __attribute__((always_inline)) void work(int turns)
{
	while (turns--)
		asm volatile("nop");
}

FUNCTION void look_up(int turns)
{
	work(turns);
}

FUNCTION void parse(int turns)
{
	look_up(turns);
}

FUNCTION void handle(int turns)
{
	parse(turns);
}

FUNCTION void at_the_bottom(void)
{
	work(3);
}

FUNCTION void descend(int depth)
{
	if (depth)
		descend(depth - 1);
	else
		at_the_bottom();
}

FUNCTION void *busy(void *argument)
{
	work(1000);
	return argument;
}

FUNCTION void *idle(void *argument)
{
	return argument;
}

FUNCTION void run_thread(void *(*function)(void *))
{
	pthread_t thread;

	pthread_create(&thread, NULL, function, NULL);
	pthread_join(thread, NULL);
}

FUNCTION void count_visit(void)
{
	++*visits; /* NOLINT(clang-analyzer-core.NullDereference): the crash that is asked for */
}

FUNCTION void read_disk(int milliseconds)
{
	usleep(1000 * milliseconds);
}

FUNCTION void query(int milliseconds)
{
	handle(1);
	read_disk(milliseconds);
}

/* The kernel emulates its first instruction, which is therefore not in the trace. */
void read_midr(void);
asm(".pushsection .text; .type read_midr, %function\n"
    "read_midr: mrs x0, midr_el1; ret\n"
    ".size read_midr, . - read_midr; .popsection");

/* Only their ends differ. */
#define LONG_NAME(end) \
	asm("a_name_that_goes_on_for_much_longer_than_any_column_of_a_narrow_window_" end)
void first_of_two(void) LONG_NAME("first");
void second_of_two(void) LONG_NAME("second");

FUNCTION void first_of_two(void)
{
	work(20000);
}

FUNCTION void second_of_two(void)
{
	work(200000);
}

/* It is too long to be listed whole, and the target of its first branch does not run. */
void sprawl(void);
asm(".pushsection .text; .type sprawl, %function\n"
    "sprawl: cbnz xzr, 1f; b 2f; 1: .fill 1100, 4, 0xd503201f; 2: ret\n"
    ".size sprawl, . - sprawl; .popsection");

int main(int argc, char **argv)
{
	if (argc > 1) {
		visits = strcmp(argv[1], "crash") ? visits : NULL;
		query(50);
		count_visit();
		return 0;
	}
	for (int i = 0; i < THREADS; i++)
		run_thread(i ? busy : idle);
	descend(DEPTH);
	sprawl();
	read_midr();
	first_of_two();
	second_of_two();
	for (int i = 0; i < REQUESTS; i++)
		handle(i == REQUESTS / 2 ? 3 : 1);
	return 0;
}
