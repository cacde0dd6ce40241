/* SPDX-License-Identifier: MIT */
#ifndef ANALYSIS_LOSSES_H
#define ANALYSIS_LOSSES_H

#include "base/table.h"
#include "input/gap.h"

/* How many places and time spans are kept for one reason. The totals count them all. */
#define LOSS_DETAIL_MAX 1000

/* The gaps of one reason in one image, or in one page where no image is mapped. */
struct loss_place {
	const struct image *image;
	u64 page;
	u64 count;
	u64 lowest, highest;		   /* addresses */
	u64 lowest_offset, highest_offset; /* the same places in @image */
};

/* Every gap of one reason. */
struct loss {
	u64 count;
	u64 bytes, instructions, samples, nanoseconds; /* sums over the gaps that know theirs */
	u64 last_start, last_end;		       /* of the last time span */
	struct table places;			       /* of struct loss_place */
	VEC(struct gap) timed;			       /* the gaps that have a time span */
};

/* All zeros is no loss. */
struct losses {
	struct loss by_reason[GAP_REASON_COUNT];
	u64 count;
};

void losses_add(struct losses *losses, const struct gap *gap);
/* The same, as a callback. */
void losses_sink(void *losses, const struct gap *gap);
/* The place with the most gaps, or NULL if none has a place. */
const struct loss_place *loss_worst_place(const struct loss *loss);
void losses_free(struct losses *losses);

#endif
