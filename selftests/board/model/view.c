// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"

#include "view.h"
#include "violation.h"

static uint64_t comparator_read(const struct component *etm, unsigned int array, unsigned int n)
{
	unsigned int offset = array + n * sizeof(uint64_t);

	component_require(etm, offset);
	if (array == TRCACVR0)
		component_require(etm, offset + sizeof(uint32_t));
	return deposit64(REG(etm, offset), 32, 32, REG(etm, offset + sizeof(uint32_t)));
}

static void view_add_range(struct view *view, const struct component *etm, unsigned int pair,
			   bool excludes)
{
	uint64_t type = comparator_read(etm, TRCACATR0, 2 * pair);
	struct view_range range = {
		.first = comparator_read(etm, TRCACVR0, 2 * pair),
		.last = comparator_read(etm, TRCACVR0, 2 * pair + 1),
		.levels = ~TRCACATR_EXLEVEL_NS(type),
		.excludes = excludes,
	};

	if (type != comparator_read(etm, TRCACATR0, 2 * pair + 1))
		violation(etm->name, "the two TRCACATRn of address range %u differ", pair);
	if (type & ~TRCACATR_EXLEVEL)
		violation(etm->name, "comparing data addresses or contexts is not modelled");
	if (range.first > range.last)
		violation(etm->name, "address range %u ends before it starts", pair);
	view->ranges[view->nr_ranges++] = range;
	view->has_includes |= !excludes;
}

struct view view_from_registers(const struct component *etm)
{
	uint32_t control = REG(etm, TRCVICTLR), selection = REG(etm, TRCVIIECTLR);
	struct view view = {};

	if ((TRCVIIECTLR_INCLUDE(selection) | TRCVIIECTLR_EXCLUDE(selection)) >> ETM_ADDRESS_PAIRS)
		violation(etm->name, "TRCVIIECTLR selects a range that TRCIDR4 does not offer");
	for (unsigned int pair = 0; pair < ETM_ADDRESS_PAIRS; pair++) {
		if (TRCVIIECTLR_INCLUDE(selection) & BIT(pair))
			view_add_range(&view, etm, pair, false);
		if (TRCVIIECTLR_EXCLUDE(selection) & BIT(pair))
			view_add_range(&view, etm, pair, true);
	}
	if (EVENT(control) != EVENT_FALSE && control & TRCVICTLR_SSSTATUS)
		view.levels = ~TRCVICTLR_EXLEVEL_NS(control);
	return view;
}

/* A block is included if any of it is, and excluded only if all of it is. */
bool view_has_block(const struct view *view, unsigned int el, uint64_t first, uint64_t last)
{
	bool included = !view->has_includes;

	for (const struct view_range *range = view->ranges; range < view->ranges + view->nr_ranges;
	     range++) {
		if (!(range->levels & BIT(el)))
			continue;
		if (!range->excludes)
			included |= first <= range->last && last >= range->first;
		else if (first >= range->first && last <= range->last)
			return false;
	}
	return included;
}
