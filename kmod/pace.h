/* SPDX-License-Identifier: GPL-2.0 */
/* When the next swap is due. */
#ifndef TT_PACE_H
#define TT_PACE_H

#include <linux/types.h>

struct tt_pace {
	unsigned int halvings;
	u64 goal; /* bytes in a segment */
	u64 cost; /* of a swap, smoothed */
	u64 period;
	u64 limit; /* of the period */
	u64 due;
};

/* @capacity is that of the sink's on-chip memory, or zero. */
void tt_pace_init(struct tt_pace *pace, size_t block_size, unsigned int halvings, size_t capacity);
/* Learns from a segment of @bytes that lasted @ns, and from the @cost of ending it. */
void tt_pace_adapt(struct tt_pace *pace, u64 bytes, u64 ns, u64 cost);
/* Begins a period now. */
void tt_pace_restart(struct tt_pace *pace);
bool tt_pace_is_due(const struct tt_pace *pace);
/* Nanoseconds until it is worth asking again. */
u64 tt_pace_delay(const struct tt_pace *pace);

#endif
