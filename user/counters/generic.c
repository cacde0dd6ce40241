// SPDX-License-Identifier: MIT
/* Encodes Linux's generic events, such as cycles, for this machine's PMUs. */
#include "counters/encode.h"

#include <strings.h>

#include "counters/pmu.h"

/*
 * With several kinds of core, the upper half of the config selects the PMU. Arm's driver supports
 * that only from Linux 6.6, so try the event's Arm name first.
 */
static void add_core(const struct generic_event *generic, const struct pmu *pmu,
		     struct pmc_event *event)
{
	struct event_part part = { { .type = generic->type, .config = generic->config }, pmu };

	if (pmus_get()->cores > 1) {
		if (generic->arm_name && !pmu_encode(pmu, generic->arm_name, event, ERROR_IGNORED))
			return;
		part.attr.config |= (u64)pmu->type << PERF_PMU_TYPE_SHIFT;
	}
	vec_push(&event->parts, part);
}

static void add_parts(const struct generic_event *generic, struct pmc_event *event)
{
	bool software = generic->type == PERF_TYPE_SOFTWARE;

	vec_for_each(pmu, &pmus_get()->list)
		if (!software && pmu->kind == PMU_CORE)
			add_core(generic, pmu, event);
	if (!event->parts.count)
		vec_push(&event->parts,
			 (struct event_part){
				 .attr = { .type = generic->type, .config = generic->config } });
	if (event_is_clock(event)) {
		event->scale = 1.0 / NS_PER_MS;
		strcpy(event->unit, "ms");
	}
}

bool generic_encode(const char *name, struct pmc_event *event)
{
	struct generic_event generic;

	for (size_t i = 0; generic_event_at(i, &generic); i++) {
		if (!strcasecmp(name, generic.name) ||
		    (generic.alias && !strcasecmp(name, generic.alias))) {
			add_parts(&generic, event);
			memcpy(event->generic, generic.name, sizeof(event->generic));
			return true;
		}
	}
	return false;
}
