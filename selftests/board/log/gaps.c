// SPDX-License-Identifier: MIT
/*
 * Decoded trace with holes must be, for each trace ID, pieces of the log in the log's order.
 * The listing does not mark its holes, so each piece is made as long as it can be.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "commands.h"
#include "listing.h"

struct path {
	uint64_t *addresses;
	size_t size, capacity;
};

struct piece {
	size_t start, size; /* in the log */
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

/* For each decoded instruction, the last place in the log that leaves room for the rest. */
static size_t *latest_places(const struct path *ran, const struct path *decoded)
{
	size_t *latest = resize(NULL, decoded->size, sizeof(*latest));
	size_t place = ran->size;

	for (size_t i = decoded->size; i-- > 0;) {
		while (ran->addresses[--place] != decoded->addresses[i])
			;
		latest[i] = place;
	}
	return latest;
}

/*
 * The longest beginning of text that stands in the log, starting from first to last; the earliest
 * of equals. This is Knuth, Morris and Pratt's search, with its table made as it is needed.
 */
static struct piece longest_piece(const struct path *ran, size_t first, size_t last,
				  const uint64_t *text, size_t size, size_t *borders)
{
	struct piece best = { first, 0 };
	size_t matched = 0;

	for (size_t i = first; i < ran->size && best.size < size; i++) {
		while (matched && ran->addresses[i] != text[matched])
			matched = borders[matched];
		matched += ran->addresses[i] == text[matched];
		if (i + 1 - matched > last)
			break;
		if (matched > best.size) {
			size_t border = matched > 1 ? borders[matched - 1] : 0;

			while (border && text[border] != text[matched - 1])
				border = borders[border];
			borders[matched] =
				border + (matched > 1 && text[border] == text[matched - 1]);
			best = (struct piece){ i + 1 - matched, matched };
		}
	}
	return best;
}

/* A missing beginning and a missing end are holes too. */
static uint64_t count_holes(const struct path *ran, const struct path *decoded)
{
	size_t *borders = resize(NULL, decoded->size, sizeof(*borders));
	size_t *latest = latest_places(ran, decoded);
	uint64_t holes = 0;
	size_t place = 0;

	for (size_t done = 0; done < decoded->size;) {
		struct piece piece = { latest[done], decoded->size - done };

		/* A rest that ends the log belongs there, even if the same ran earlier. */
		if (piece.start + piece.size != ran->size)
			piece = longest_piece(ran, place, piece.start, decoded->addresses + done,
					      piece.size, borders);
		holes += piece.start != place;
		place = piece.start + piece.size;
		done += piece.size;
	}
	free(borders);
	free(latest);
	return holes + (place != ran->size);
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
		holes += count_holes(&ran[id], &decoded[id]);
		matched += decoded[id].size;
		missing += ran[id].size - decoded[id].size;
	}
	if (!matched)
		errx(EXIT_FAILURE, "nothing was decoded");
	if (holes > limit)
		errx(EXIT_FAILURE, "%" PRIu64 " gaps where at most %" PRIu64 " were expected",
		     holes, limit);
	printf("%" PRIu64 " instructions match, %" PRIu64 " missing in %" PRIu64 " gaps\n", matched,
	       missing, holes);
	return EXIT_SUCCESS;
}
