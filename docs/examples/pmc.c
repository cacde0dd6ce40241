// SPDX-License-Identifier: MIT
/* Counts an event while it sorts some numbers.    cc pmc.c -ltracetool && ./a.out cycles:u */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <tracetool/pmc.h>

#define NUMBERS 100000

static unsigned int numbers[NUMBERS];

static int order(const void *left, const void *right)
{
	unsigned int a = *(const unsigned int *)left, b = *(const unsigned int *)right;

	return (a > b) - (a < b);
}

static void check(int result)
{
	if (result < 0) {
		fprintf(stderr, "%s\n", tracetool_pmc_error());
		exit(EXIT_FAILURE);
	}
}

int main(int argc, char **argv)
{
	const char *event = argc > 1 ? argv[1] : "instructions:u";
	struct tracetool_pmc_session *session;
	struct tracetool_pmc_count count;
	struct tracetool_pmc *pmc;

	check(tracetool_pmc_open(&session, TRACETOOL_PMC_AUTO, 0));
	check(tracetool_pmc_allocate(session, &pmc, event, NULL));

	check(tracetool_pmc_start(pmc));
	for (unsigned int i = 0; i < NUMBERS; i++)
		numbers[i] = i * 2654435761U;
	qsort(numbers, NUMBERS, sizeof(*numbers), order);
	check(tracetool_pmc_stop(pmc));

	check(tracetool_pmc_read(pmc, &count));
	printf("%" PRIu64 " %s%s\n", count.value, event,
	       count.state == TRACETOOL_PMC_EXACT ? "" : ", in only part of the time");
	tracetool_pmc_close(session);
	return EXIT_SUCCESS;
}
