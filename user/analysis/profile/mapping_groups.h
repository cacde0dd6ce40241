/* SPDX-License-Identifier: MIT */
/* Groups mappings of the same part of an image, such as a program's mapping in each process. */
#ifndef ANALYSIS_PROFILE_MAPPING_GROUPS_H
#define ANALYSIS_PROFILE_MAPPING_GROUPS_H

#include "base/table.h"
#include "image/space.h"

struct mapping_groups {
	struct table table;
	bool any; /* some group has more than one mapping */
};

void mapping_groups_init(struct mapping_groups *groups);
/* Records @mapping, and returns the first one recorded in its group. NULL gives NULL. */
const struct mapping *mapping_groups_first(struct mapping_groups *groups,
					   const struct mapping *mapping);
/* The same, but returns the group's lowest mapping so far. */
const struct mapping *mapping_groups_lowest(struct mapping_groups *groups,
					    const struct mapping *mapping);
void mapping_groups_free(struct mapping_groups *groups);

#endif
