// SPDX-License-Identifier: MIT
#include "image/extents.h"

void extents_add(struct extents *extents, u64 start, u64 end, void *owner)
{
	if (start < end)
		vec_push(&extents->list,
			 (struct nested_extent){ start, end, owner, extents->list.count, NULL });
}

static int extent_order(const void *left, const void *right)
{
	const struct nested_extent *a = left, *b = right;

	return compare(a->start, b->start) ?: compare(a->order, b->order);
}

static const struct nested_extent *extent_around(const struct nested_extent *extent, u64 address)
{
	while (extent && extent->end <= address)
		extent = extent->outer;
	return extent;
}

void extents_finish(struct extents *extents)
{
	vec_sort(&extents->list, extent_order);
	for (size_t i = 1; i < extents->list.count; i++)
		extents->list.at[i].outer =
			extent_around(&extents->list.at[i - 1], extents->list.at[i].start);
}

void *extents_find(const struct extents *extents, u64 address)
{
	size_t after = vec_partition(&extents->list, extent, extent->start <= address);
	const struct nested_extent *found =
		after ? extent_around(&extents->list.at[after - 1], address) : NULL;

	return found ? found->owner : NULL;
}
