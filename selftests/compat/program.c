// SPDX-License-Identifier: MIT
/*
 * The program in the kept captures. They store all the code that it has mapped, so it uses no C
 * library, and unmaps the vDSO before it says that it is ready to be attached to.
 */
#include <linux/auxvec.h>
#include <linux/unistd.h>

#define PAGE 4096
#define PAGES 5
#define VDSO_PAGES 2
#define SIGCHLD 17

#define KEPT __attribute__((noinline, used))

static volatile char memory[PAGES][PAGE] __attribute__((aligned(PAGE)));
static volatile int *volatile nowhere;

/* With its arguments already in their registers. */
long system_call(long first, long second, long third, long fourth, long number);

asm(".text\n"
    ".globl _start\n"
    ".type _start, %function\n"
    "_start: mov x0, sp; bl begin\n"
    ".type system_call, %function\n"
    "system_call: mov x8, x4; svc 0; ret\n");

static KEPT int leaf(int n)
{
	return n + 1;
}

static KEPT int two_in_three(int n)
{
	return n % 3 ? leaf(n) : 0;
}

static KEPT void run(int rounds)
{
	for (int i = 0; i < rounds; i++)
		two_in_three(i);
}

static KEPT void touch_pages(void)
{
	for (int i = 0; i < PAGES; i++)
		memory[i][0] = 1;
}

static KEPT void crash(void)
{
	*nowhere = 1;
}

static void unmap_vdso(const long *stack)
{
	const long *word = stack + stack[0] + 2; /* past the arguments */

	while (*word++)
		;
	for (; word[0] != AT_NULL; word += 2) {
		if (word[0] == AT_SYSINFO_EHDR)
			system_call(word[1], VDSO_PAGES * PAGE, 0, 0, __NR_munmap);
	}
}

static KEPT void begin(const long *stack)
{
	char line = '\n';

	unmap_vdso(stack);
	system_call(1, (long)&line, 1, 0, __NR_write);
	system_call(0, (long)&line, 1, 0, __NR_read);
	if (!system_call(SIGCHLD, 0, 0, 0, __NR_clone)) {
		run(3);
		system_call(0, 0, 0, 0, __NR_exit);
	}
	system_call(-1, 0, 0, 0, __NR_wait4);
	run(6);
	touch_pages();
	crash();
}
