// SPDX-License-Identifier: MIT
#include "analysis/profile/twins.h"

struct twin_set {
	u64 offset, size;
	const struct image *image;
	const struct mapping *first, *lowest;
};

void twins_init(struct twins *twins)
{
	*twins = (struct twins){ .sets = TABLE(struct twin_set, image) };
}

static const struct twin_set *note(struct twins *twins, const struct mapping *mapping)
{
	struct twin_set key = { mapping->offset, mapping->end - mapping->start,
				.image = mapping->image };
	struct twin_set *set = table_get(&twins->sets, &key);

	set->first = set->first ?: mapping;
	if (!set->lowest || mapping->start < set->lowest->start)
		set->lowest = mapping;
	twins->any |= mapping != set->first;
	return set;
}

const struct mapping *twins_first(struct twins *twins, const struct mapping *mapping)
{
	return mapping ? note(twins, mapping)->first : NULL;
}

const struct mapping *twins_lowest(struct twins *twins, const struct mapping *mapping)
{
	return mapping ? note(twins, mapping)->lowest : NULL;
}

void twins_free(struct twins *twins)
{
	table_clear(&twins->sets);
}
