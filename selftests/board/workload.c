// SPDX-License-Identifier: MIT
/* A program whose call counts follow from its source: linux_test.sh states them. */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define ROUNDS 300
#define FIBONACCI_OF 12
#define TRAPS 3

static sigjmp_buf recovery;

/* Deeper than the model's return stack. */
static unsigned int fibonacci(unsigned int n) /* NOLINT(misc-no-recursion) */
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static unsigned int halve(unsigned int n)
{
	return n / 2;
}

static unsigned int triple(unsigned int n)
{
	return 3 * n + 1;
}

static void recover(int number)
{
	siglongjmp(recovery, number);
}

/* It looks like a branch, but is UNDEFINED in user space and so must give no atom. */
static void trap(void)
{
	if (!sigsetjmp(recovery, 1))
		__asm__ volatile("eret");
}

int main(void)
{
	static unsigned int (*const steps[])(unsigned int) = { halve, triple };
	unsigned int sum = fibonacci(FIBONACCI_OF);

	for (unsigned int i = 0; i < ROUNDS; i++)
		sum += steps[i % 3 == 0](i);
	signal(SIGILL, recover);
	for (int i = 0; i < TRAPS; i++)
		trap();
	usleep(1000);
	printf("%u\n", sum);
	return 0;
}
