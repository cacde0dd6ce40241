// SPDX-License-Identifier: MIT
/* Functions that an optimiser inlines, splits, duplicates and hoists parts of. */
#include <stdio.h>
#include <stdlib.h>

static volatile int total;

#define ADD_TWICE(value)          \
	do {                      \
		total += (value); \
		total += (value); \
	} while (0)

static int grade(int mark)
{
	if (mark % 14 == 0)
		return 3;
	if (mark % 7 == 0)
		return 2;
	return mark % 3 == 0;
}

static int square(int value)
{
	total ^= value;
	return value * value;
}

int fold(int value)
{
	if (value < 0)
		value = 0;
	if (value > 90000)
		value = value / 3 + 11;
	return value;
}

static void spin(int rounds)
{
	do {
		if (total & 1)
			srand(rounds);
		total += 3;
	} while (--rounds);
}

static void unused(void)
{
	puts("no argument");
}

int main(int argc, char **argv)
{
	int rounds = (int)strtol(argv[argc - 1], NULL, 10), sum = 0;

	if (argc < 2)
		unused();
	for (int i = 0; i < rounds; i++) {
		if (grade(i) == 2)
			ADD_TWICE(i);
		sum += square(i) + square(sum & 7);
		sum += fold(i + total % 2);
	}
	spin(rounds);
	printf("%d\n", sum);
	return 0;
}
