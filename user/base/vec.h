/* SPDX-License-Identifier: MIT */
/* A growable array. A zeroed struct is an empty array. */
#ifndef BASE_VEC_H
#define BASE_VEC_H

#include "base/memory.h"

#define VEC(type)                       \
	struct {                        \
		typeof(type) *at;       \
		size_t count, capacity; \
	}

/* Makes room for @more items, and returns a pointer to the first of them. */
#define vec_reserve(vec, more)                                                                \
	({                                                                                    \
		size_t need_ = (vec)->count + (more);                                         \
                                                                                              \
		if (unlikely(need_ > (vec)->capacity || !(vec)->at)) {                        \
			(vec)->capacity = max(need_, 2 * (vec)->capacity);                    \
			(vec)->at = xrealloc((vec)->at, (vec)->capacity, sizeof(*(vec)->at)); \
		}                                                                             \
		(vec)->at + (vec)->count;                                                     \
	})

#define vec_push(vec, ...)                            \
	do {                                          \
		*vec_reserve(vec, 1) = (__VA_ARGS__); \
		(vec)->count++;                       \
	} while (0)

#define vec_append(vec, items, number)                                                  \
	do {                                                                            \
		memcpy(vec_reserve(vec, number), items, (number) * sizeof(*(vec)->at)); \
		(vec)->count += (number);                                               \
	} while (0)

/* Returns a pointer to the item at @index, after adding zeroed items if the array is too short. */
#define vec_grow_to(vec, index)                                             \
	({                                                                  \
		for (; unlikely((vec)->count <= (index)); (vec)->count++)   \
			memset(vec_reserve(vec, 1), 0, sizeof(*(vec)->at)); \
		&(vec)->at[index];                                          \
	})

/* Removes the first @number items, and keeps the order of the rest. */
#define vec_drop_first(vec, number)                                 \
	do {                                                        \
		size_t dropped_ = (number);                         \
                                                                    \
		(vec)->count -= dropped_;                           \
		if (dropped_)                                       \
			memmove((vec)->at, (vec)->at + dropped_,    \
				(vec)->count * sizeof(*(vec)->at)); \
	} while (0)

#define vec_last(vec) (&(vec)->at[(vec)->count - 1])

/* Declares @item, a pointer to each item in turn. */
#define vec_for_each(item, vec)                                                                   \
	for (typeof(*(vec)->at) *(item) = (vec)->at; (item) && (item) < (vec)->at + (vec)->count; \
	     (item)++)

#define vec_sort(vec, order)                                                       \
	do {                                                                       \
		if ((vec)->count)                                                  \
			qsort((vec)->at, (vec)->count, sizeof(*(vec)->at), order); \
	} while (0)

/* Binary search: returns the index of the first @item for which @before is false. */
#define vec_partition(vec, item, before)                                  \
	({                                                                \
		size_t low_ = 0, high_ = (vec)->count;                    \
                                                                          \
		while (low_ < high_) {                                    \
			size_t middle_ = low_ + (high_ - low_) / 2;       \
			typeof(*(vec)->at) *(item) = &(vec)->at[middle_]; \
                                                                          \
			if (before)                                       \
				low_ = middle_ + 1;                       \
			else                                              \
				high_ = middle_;                          \
		}                                                         \
		low_;                                                     \
	})

#define vec_free(vec)                           \
	do {                                    \
		free((vec)->at);                \
		memset(vec, 0, sizeof(*(vec))); \
	} while (0)

/* Passes a pointer to each item to @release, and then frees @vec. */
#define vec_release(vec, release)         \
	do {                              \
		vec_for_each(item_, vec)  \
			(release)(item_); \
		vec_free(vec);            \
	} while (0)

/* A list that owns its strings. */
typedef VEC(char *) string_list;

static inline void strings_free(string_list *strings)
{
	vec_for_each(string, strings)
		free(*string);
	vec_free(strings);
}

#define free_scoped_vec free_scoped_memory
DEFINE_FREE(strings, string_list, strings_free(it))

static inline int u64_order(const void *left, const void *right)
{
	return compare(*(const u64 *)left, *(const u64 *)right);
}

#endif
