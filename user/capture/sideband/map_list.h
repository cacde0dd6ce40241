/* SPDX-License-Identifier: MIT */
/* Helpers for keeping a process's mappings sorted and disjoint. */
#ifndef CAPTURE_SIDEBAND_MAP_LIST_H
#define CAPTURE_SIDEBAND_MAP_LIST_H

#include "base/vec.h"
#include "format/ttr.h"

typedef VEC(struct ttr_map) map_list;

static inline struct ttr_map map_part(const struct ttr_map *map, u64 start, u64 end)
{
	return (struct ttr_map){ start, end, map->offset + start - map->start, map->pid,
				 map->image };
}

/* Replaces the items in [@first, @last) with room for @number items, and returns its start. */
#define vec_splice(vec, first, last, number)                                     \
	({                                                                       \
		typeof((vec)->at) at_ = vec_reserve(vec, number) - (vec)->count; \
                                                                                 \
		memmove(at_ + (first) + (number), at_ + (last),                  \
			((vec)->count - (last)) * sizeof(*at_));                 \
		(vec)->count += (number) - ((last) - (first));                   \
		at_ + (first);                                                   \
	})

#endif
