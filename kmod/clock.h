/* SPDX-License-Identifier: GPL-2.0 */
/* The clock for all of the module's timestamps. */
#ifndef TT_CLOCK_H
#define TT_CLOCK_H

#include <linux/ktime.h>

/* CLOCK_MONOTONIC_RAW, read as perf reads it for its records. Safe in any context. */
static inline u64 tt_now(void)
{
	return ktime_get_raw_fast_ns();
}

#endif
