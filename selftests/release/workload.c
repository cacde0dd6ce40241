// SPDX-License-Identifier: MIT
/* Calls step() a thousand times, and then last() once. */
#define STEPS 1000

static volatile int total;

static void __attribute__((noinline)) step(void)
{
	total++;
}

static void __attribute__((noinline)) last(void)
{
	total--;
}

int main(void)
{
	for (int i = 0; i < STEPS; i++)
		step();
	last();
	return 0;
}
