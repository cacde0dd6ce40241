/* SPDX-License-Identifier: MIT */
/* Merges the equal items of a VEC. */
#ifndef BASE_MERGE_H
#define BASE_MERGE_H

#include "base/vec.h"

/* Merges each run of equal items into its first, by `add(first, other)`. */
#define vec_merge_sorted(vec, order, add)                                    \
	do {                                                                 \
		size_t kept_ = 0;                                            \
                                                                             \
		vec_for_each(item_, vec) {                                   \
			if (kept_ && !(order)(&(vec)->at[kept_ - 1], item_)) \
				(add)(&(vec)->at[kept_ - 1], item_);         \
			else                                                 \
				(vec)->at[kept_++] = *item_;                 \
		}                                                            \
		(vec)->count = kept_;                                        \
	} while (0)

#define vec_merge(vec, order, add)                 \
	do {                                       \
		vec_sort(vec, order);              \
		vec_merge_sorted(vec, order, add); \
	} while (0)

#endif
