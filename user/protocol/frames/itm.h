/* SPDX-License-Identifier: MIT */
/* Tells a Cortex-M's ITM trace from its instruction trace, when the ITM's trace ID is unknown. */
#ifndef PROTOCOL_FRAMES_ITM_H
#define PROTOCOL_FRAMES_ITM_H

#include "base/types.h"

/* Initialise it to zero. */
struct itm_check {
	u32 excluded; /* a bit for each parser state that has been ruled out */
	u32 zeros;    /* the length of the zero run that ends at, or just before, @last */
	u8 last;
	u64 size; /* bytes accepted so far */
};

/* Checks a stream's next bytes. Returns true while everything so far could be ITM packets. */
bool itm_check_feed(struct itm_check *check, const u8 *data, size_t size);

#endif
