/* SPDX-License-Identifier: MIT */
/* Sums the gaps in a trace by reason, and records where and when they occurred. */
#ifndef ANALYSIS_LOSSES_H
#define ANALYSIS_LOSSES_H

#include "base/table.h"
#include "input/gap.h"

/* The most locations and time spans that are kept for each reason. The totals include the rest. */
#define LOSS_DETAIL_MAX 1000

/* The gaps that have the same reason and image, or the same page if no image is mapped. */
struct loss_place {
	const struct image *image;
	u64 page;
	u64 count;
	u64 lowest, highest;		   /* addresses */
	u64 lowest_offset, highest_offset; /* the same two addresses, as offsets in @image */
};

/* The totals for one gap reason. */
struct loss {
	u64 count;
	u64 bytes, instructions, samples, nanoseconds; /* sums over the gaps that report them */
	u64 last_start, last_end;		       /* of the last time span */
	struct table places;			       /* of struct loss_place */
	VEC(struct gap) timed;			       /* the gaps that have a time span */
};

/* Must start zeroed. */
struct losses {
	struct loss by_reason[GAP_REASON_COUNT];
	u64 count;
};

void losses_add(struct losses *losses, const struct gap *gap);
/* Returns the location with the most gaps, or NULL if no gap has an address. */
const struct loss_place *loss_worst_place(const struct loss *loss);
void losses_free(struct losses *losses);

#endif
