/* SPDX-License-Identifier: GPL-2.0 */
/* ViewInst: the exception levels and address ranges that a trace unit traces. */
#ifndef CORESIGHT_VIEW_H
#define CORESIGHT_VIEW_H

#include "component.h"
#include "etm_registers.h"

struct view_range {
	uint64_t first, last; /* both inclusive */
	unsigned int levels;
	bool excludes;
};

struct view {
	unsigned int levels; /* a bit for each exception level */
	unsigned int nr_ranges;
	bool has_includes;
	struct view_range ranges[2 * ETM_ADDRESS_PAIRS];
};

struct view view_from_registers(const struct component *etm);
bool view_has_block(const struct view *view, unsigned int el, uint64_t first, uint64_t last);

#endif
