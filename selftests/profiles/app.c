// SPDX-License-Identifier: MIT
/* A program whose counts follow from its argument, with one of each kind of control flow. */
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

static inline __attribute__((always_inline)) unsigned int mix(unsigned int value)
{
	return value * 2654435761u >> 7;
}

static APART unsigned int usual(unsigned int value)
{
	return mix(value) + 1;
}

static APART unsigned int rare(unsigned int value)
{
	return mix(value) ^ 5;
}

APART unsigned int never(unsigned int value)
{
	if (value > 3)
		return value / 3;
	return 0;
}

static unsigned int (*volatile const steps[])(unsigned int) = { usual, rare };

/* Calls usual() nine times in ten. */
static APART unsigned int churn(unsigned int rounds)
{
	unsigned int sum = 0;

	for (unsigned int i = 0; i < rounds; i++) {
		sum += steps[i % 10 == 9](sum + i);
		if (i % 4 == 0 && sum > 1000)
			sum -= 1000;
	}
	return sum;
}

static APART unsigned int grid(unsigned int rows, unsigned int columns)
{
	volatile unsigned int cells = 0;

	for (unsigned int row = 0; row < rows; row++) {
		unsigned int column = 0;

		do {
			cells += row;
		} while (++column < columns);
	}
	return cells;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static APART unsigned int fibonacci(unsigned int n)
{
	if (n < 2)
		return n;
	return fibonacci(n - 1) + fibonacci(n - 2);
}

static int order(const void *left, const void *right)
{
	return *(const char *)left - *(const char *)right;
}

int main(int argc, char **argv)
{
	unsigned int rounds = strtoul(argv[argc - 1], NULL, 10), sum = churn(rounds);
	char letters[] = "ba";

	if (!rounds)
		sum = never(sum);
	qsort(letters, 2, 1, order);
	printf("%u %u %u %s\n", sum, grid(rounds / 100, argc + 5), fibonacci(rounds % 13), letters);
	return 0;
}
