/* SPDX-License-Identifier: GPL-2.0 */
/* Adapts the time between swaps to the rate of trace. */
#ifndef TT_PACE_H
#define TT_PACE_H

#include <linux/types.h>

struct tt_pace {
	unsigned int halvings;
	u64 goal; /* the target size of a segment, in bytes */
	u64 cost; /* the moving average of a swap's duration */
	u64 period;
	u64 limit; /* the longest period allowed */
	u64 due;
};

/* @capacity is that of the sink's on-chip memory, or zero. */
void tt_pace_init(struct tt_pace *pace, size_t block_size, unsigned int halvings, size_t capacity);
/* Updates the period after a segment of @bytes that lasted @ns and took @cost ns to end. */
void tt_pace_adapt(struct tt_pace *pace, u64 bytes, u64 ns, u64 cost);
/* Begins another period of a segment that still has room after @ns. */
void tt_pace_put_off(struct tt_pace *pace, u64 ns);
/* Begins a period now. */
void tt_pace_restart(struct tt_pace *pace);
bool tt_pace_is_due(const struct tt_pace *pace);
/* Returns the nanoseconds until the next swap is due, or a whole period if it is overdue. */
u64 tt_pace_delay(const struct tt_pace *pace);

#endif
