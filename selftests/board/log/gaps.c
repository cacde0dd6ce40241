// SPDX-License-Identifier: MIT
/*
 * Decoded trace with holes must be, for each trace ID, pieces of the log in the log's order.
 * The listing does not mark its holes, so the fewest that it can have are counted.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "commands.h"
#include "listing.h"

struct path {
	uint64_t *addresses;
	size_t size, capacity;
};

static void *resize(void *array, size_t count, size_t size)
{
	array = reallocarray(array, count + 1, size);
	if (!array)
		err(EXIT_TROUBLE, "the trace is too long");
	return array;
}

static void path_add(struct path *path, uint64_t start, uint64_t end)
{
	for (; start != end; start += LOG_INSN_SIZE) {
		if (path->size == path->capacity) {
			path->capacity = 2 * path->capacity + 1;
			path->addresses = resize(path->addresses, path->capacity, sizeof(start));
		}
		path->addresses[path->size++] = start;
	}
}

/* Names the first decoded instruction that has no place in what is left of the log. */
static void check_order(const struct path *ran, const struct path *decoded, int trace_id)
{
	size_t placed = 0;

	for (size_t i = 0; i < ran->size && placed < decoded->size; i++)
		placed += ran->addresses[i] == decoded->addresses[placed];
	if (placed < decoded->size)
		errx(EXIT_FAILURE,
		     "trace ID %x decodes to %" PRIx64
		     ", which did not run after the %zu before it",
		     trace_id, decoded->addresses[placed], placed);
}

/* How far the decoded path agrees with the log from @done on, after @skipped were left out. */
static size_t follow(const struct path *ran, const struct path *decoded, size_t skipped,
		     size_t done)
{
	while (done < decoded->size && ran->addresses[skipped + done] == decoded->addresses[done])
		done++;
	return done;
}

/*
 * reach[N] is the most of the listing that can be placed by leaving out N instructions. This allows
 * one more hole. Leaving out more is only of use if it gets further, or if it ends the log.
 */
static void allow_hole(const struct path *ran, const struct path *decoded, size_t *reach)
{
	size_t missing = ran->size - decoded->size, before = reach[0], best = reach[0];

	for (size_t skipped = 1; skipped < missing; skipped++) {
		before = MAX(before, reach[skipped]);
		if (best < decoded->size &&
		    ran->addresses[skipped + best] == decoded->addresses[best])
			reach[skipped] = follow(ran, decoded, skipped, before);
		best = MAX(best, reach[skipped]);
	}
	reach[missing] = follow(ran, decoded, missing, MAX(before, reach[missing]));
}

/*
 * The fewest holes that explain the listing, or @limit + 1. A missing beginning and a missing end
 * are holes too. Taking the longest piece each time would count too many where threads begin alike.
 */
static uint64_t count_holes(const struct path *ran, const struct path *decoded, uint64_t limit)
{
	size_t missing = ran->size - decoded->size, *reach = resize(NULL, missing, sizeof(*reach));
	uint64_t holes = 0;

	memset(reach, 0, (missing + 1) * sizeof(*reach));
	reach[0] = follow(ran, decoded, 0, 0);
	while (missing && holes++ < limit) {
		allow_hole(ran, decoded, reach);
		if (reach[missing] == decoded->size)
			break;
	}
	free(reach);
	return holes;
}

int gaps_run(struct reader log, uint64_t limit)
{
	static struct path ran[TRACE_IDS], decoded[TRACE_IDS];
	uint64_t matched = 0, missing = 0, holes = 0;
	struct range range = {};

	while (reader_next_run(&log, ANY_TRACE_ID))
		path_add(&ran[log.record.trace_id % TRACE_IDS], log.start, log.stop);
	while (listing_next(&range))
		path_add(&decoded[range.trace_id], range.start, range.end);
	for (int id = 0; id < TRACE_IDS; id++) {
		check_order(&ran[id], &decoded[id], id);
		if (limit != ANY_GAPS && holes <= limit)
			holes += count_holes(&ran[id], &decoded[id], limit - holes);
		matched += decoded[id].size;
		missing += ran[id].size - decoded[id].size;
	}
	if (!matched)
		errx(EXIT_FAILURE, "nothing was decoded");
	if (holes > limit)
		errx(EXIT_FAILURE, "there are more gaps than the %" PRIu64 " expected", limit);
	printf("%" PRIu64 " instructions match, %" PRIu64 " missing", matched, missing);
	if (limit != ANY_GAPS)
		printf(" in %" PRIu64 " gaps", holes);
	putchar('\n');
	return EXIT_SUCCESS;
}
