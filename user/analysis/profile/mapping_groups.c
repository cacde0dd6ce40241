// SPDX-License-Identifier: MIT
#include "analysis/profile/mapping_groups.h"

struct mapping_group {
	u64 offset, size;
	const struct image *image;
	const struct mapping *first, *lowest;
};

void mapping_groups_init(struct mapping_groups *groups)
{
	*groups = (struct mapping_groups){ .table = TABLE(struct mapping_group, image) };
}

static const struct mapping_group *note(struct mapping_groups *groups,
					const struct mapping *mapping)
{
	struct mapping_group key = { mapping->offset, mapping->end - mapping->start,
				     .image = mapping->image };
	struct mapping_group *group = table_get(&groups->table, &key);

	group->first = group->first ?: mapping;
	if (!group->lowest || mapping->start < group->lowest->start)
		group->lowest = mapping;
	groups->any |= mapping != group->first;
	return group;
}

const struct mapping *mapping_groups_first(struct mapping_groups *groups,
					   const struct mapping *mapping)
{
	return mapping ? note(groups, mapping)->first : NULL;
}

const struct mapping *mapping_groups_lowest(struct mapping_groups *groups,
					    const struct mapping *mapping)
{
	return mapping ? note(groups, mapping)->lowest : NULL;
}

void mapping_groups_free(struct mapping_groups *groups)
{
	table_clear(&groups->table);
}
