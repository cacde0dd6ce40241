// SPDX-License-Identifier: MIT
/* Statements that GCC leaves only a mark of, at an address where paths join. */
#include <stdlib.h>

#define APART __attribute__((noipa))

static volatile int total, is_slow = 1;

static APART void request(int number, int slow)
{
	total += number + slow;
}

/* The end of the loop is duplicated, and only one of the copies falls through to the return. */
static APART void *serve(const volatile int *slow)
{
	for (int number = 1; number <= 10; number++)
		request(number, slow == &is_slow && is_slow);
	return NULL; /* no code */
}

static APART int choose(int kind)
{
	switch (kind) {
	case 1:
		request(1, 0);
		break; /* no code */
	case 2:
		total = 5;
		total = 7;
		break; /* no code */
	}
	return total;
}

int main(int argc, char **argv)
{
	int run = (int)strtol(argv[argc - 1], NULL, 10);

	serve(run ? &is_slow : NULL);
	for (int kind = 0; kind < 3; kind++)
		choose(run * kind);
	return 0;
}
