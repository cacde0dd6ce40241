/* SPDX-License-Identifier: GPL-2.0 */
/* The boards that the model can be, as data. */
#ifndef CORESIGHT_TOPOLOGY_H
#define CORESIGHT_TOPOLOGY_H

#include "component.h"

struct topology_output {
	const char *to;
	unsigned int port;
};

struct topology_device {
	const char *name;
	const struct component_type *type;
	hwaddr base; /* 0 for a device with no memory-mapped registers */
	struct topology_output outputs[COMPONENT_OUTPUTS];
	unsigned int cpu; /* of a trace unit, which is left out when the board has fewer */
	unsigned int quirks;
};

struct topology {
	const char *name;
	const struct topology_device *devices; /* ends with an empty entry */
	bool has_atclk;
};

const struct topology *topology_find(const char *name);
/* The type of the board's trace units; NULL if it has none. */
const struct component_type *topology_unit_type(const struct topology *topology);
unsigned int topology_count_units(const struct topology *topology);

#endif
