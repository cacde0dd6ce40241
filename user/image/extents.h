/* SPDX-License-Identifier: MIT */
/* Ranges of addresses that may lie inside one another, as inlined functions do. */
#ifndef IMAGE_EXTENTS_H
#define IMAGE_EXTENTS_H

#include "base/vec.h"

struct nested_extent {
	u64 start, end;
	void *owner;
	size_t order;			   /* an outer one is added before those inside it */
	const struct nested_extent *outer; /* or NULL */
};

/* All zeros is none. */
struct extents {
	VEC(struct nested_extent) list;
};

void extents_add(struct extents *extents, u64 start, u64 end, void *owner);
/* Call this between the last addition and the first look-up. */
void extents_finish(struct extents *extents);
/* The owner of the innermost, or NULL. */
void *extents_find(const struct extents *extents, u64 address);

#endif
