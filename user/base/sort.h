/* SPDX-License-Identifier: MIT */
/* A radix sort, for long lists of addresses. It is several times as fast as qsort() for those. */
#ifndef BASE_SORT_H
#define BASE_SORT_H

#include "base/vec.h"

/* Returns a sorted copy of @items. Each has a u64 at @key_offset, and @order breaks ties in that.
 */
void *sort_by_key(const void *items, size_t count, size_t size, size_t key_offset,
		  int (*order)(const void *, const void *));

#define vec_sort_by_key(vec, key, order)                                             \
	do {                                                                         \
		void *unsorted_ = (vec)->at;                                         \
                                                                                     \
		(vec)->at = sort_by_key(unsorted_, (vec)->count, sizeof(*(vec)->at), \
					offsetof(typeof(*(vec)->at), key), order);   \
		(vec)->capacity = (vec)->count;                                      \
		free(unsorted_);                                                     \
	} while (0)

#endif
