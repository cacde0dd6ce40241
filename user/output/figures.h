/* SPDX-License-Identifier: MIT */
/* Numbers in text for people. */
#ifndef OUTPUT_FIGURES_H
#define OUTPUT_FIGURES_H

#include "base/types.h"

/* `printf(COUNT_FORMAT, COUNT_OF(n, "gap"))` gives "1 gap" or "2 gaps". */
#define COUNT_FORMAT "%" PRIu64 " %s%s"
#define COUNT_OF(count, noun) (u64)(count), noun, (count) == 1 ? "" : "s"

/* To be printed with two decimals. It is 0 only for none, and 100 only for all. */
static inline double percent(u64 part, u64 whole)
{
	if (!part || part >= whole)
		return part ? 100 : 0;
	return max(0.01, min(100.0 * part / whole, 99.99));
}

static inline int digit_count(u64 value, unsigned int base)
{
	int count = 1;

	while (value /= base)
		count++;
	return count;
}

#endif
