/* SPDX-License-Identifier: MIT */
/* A binary heap stored in a VEC. The first item is the least, as ordered by @before(). */
#ifndef BASE_HEAP_H
#define BASE_HEAP_H

#include "base/vec.h"

#define heap_push(vec, item, before)                                                   \
	do {                                                                           \
		typeof(*(vec)->at) new_ = (item);                                      \
		size_t i_ = (vec)->count;                                              \
                                                                                       \
		vec_push(vec, new_);                                                   \
		for (; i_ && before(new_, (vec)->at[(i_ - 1) / 2]); i_ = (i_ - 1) / 2) \
			(vec)->at[i_] = (vec)->at[(i_ - 1) / 2];                       \
		(vec)->at[i_] = new_;                                                  \
	} while (0)

/* Removes the first item and returns it. */
#define heap_pop(vec, before)                                                                  \
	({                                                                                     \
		typeof(*(vec)->at) *at_ = (vec)->at, first_ = at_[0];                          \
		size_t count_ = --(vec)->count, i_ = 0;                                        \
                                                                                               \
		for (size_t child_ = 1; child_ < count_; i_ = child_, child_ = 2 * i_ + 1) {   \
			child_ += child_ + 1 < count_ && before(at_[child_ + 1], at_[child_]); \
			if (!before(at_[child_], at_[count_]))                                 \
				break;                                                         \
			at_[i_] = at_[child_];                                                 \
		}                                                                              \
		at_[i_] = at_[count_];                                                         \
		first_;                                                                        \
	})

#endif
