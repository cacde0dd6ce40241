/* SPDX-License-Identifier: MIT */
/* Tells a Cortex-M's software trace from its instruction trace, where nothing says which ID is. */
#ifndef DECODE_FRAMES_ITM_H
#define DECODE_FRAMES_ITM_H

#include "base/types.h"

/* All zeros to begin with. */
struct itm_check {
	u32 excluded; /* a bit for each place in a packet that the next byte cannot be at */
	u32 zeros;    /* in a row, up to the last byte that is not one */
	u8 last;
	u64 size; /* of the pieces that passed */
};

/* Takes a stream's next bytes. True while all of them can be an ITM's packets. */
bool itm_check_feed(struct itm_check *check, const u8 *data, size_t size);

#endif
