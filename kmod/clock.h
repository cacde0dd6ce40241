/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TT_CLOCK_H
#define TT_CLOCK_H

#include <linux/ktime.h>

/* CLOCK_MONOTONIC_RAW, from any context, by the function that perf stamps its records with. */
static inline u64 tt_now(void)
{
	return ktime_get_raw_fast_ns();
}

#endif
