/* SPDX-License-Identifier: MIT */
/* Ranges of addresses that may lie inside one another, as inlined functions do. */
#ifndef IMAGE_EXTENTS_H
#define IMAGE_EXTENTS_H

#include "base/vec.h"

struct nested_extent {
	u64 start, end;
	void *owner;
	size_t order; /* an outer extent must be added before those inside it */
	const struct nested_extent *outer; /* or NULL */
};

/* A zeroed struct is an empty set. */
struct extents {
	VEC(struct nested_extent) list;
};

void extents_add(struct extents *extents, u64 start, u64 end, void *owner);
/* Call this between the last addition and the first look-up. */
void extents_finish(struct extents *extents);
/* Returns the owner of the innermost extent that contains @address, or NULL. */
void *extents_find(const struct extents *extents, u64 address);

#endif
