/* SPDX-License-Identifier: MIT */
#ifndef BASE_MERGE_H
#define BASE_MERGE_H

#include "base/vec.h"

/* Sorts @vec, and of equal items keeps only the first, after `add(first, other)` for each other. */
#define vec_merge(vec, order, add)                                           \
	do {                                                                 \
		size_t kept_ = 0;                                            \
                                                                             \
		vec_sort(vec, order);                                        \
		vec_for_each(item_, vec) {                                   \
			if (kept_ && !(order)(&(vec)->at[kept_ - 1], item_)) \
				(add)(&(vec)->at[kept_ - 1], item_);         \
			else                                                 \
				(vec)->at[kept_++] = *item_;                 \
		}                                                            \
		(vec)->count = kept_;                                        \
	} while (0)

#endif
