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
	unsigned int cluster;	  /* a bit for each CPU whose power domain it shares, if any */
	unsigned int part;	  /* its part number, if that is not its type's */
	unsigned int listed_part; /* the one that the device tree gives in its place, if any */
};

struct topology {
	const char *name;
	const struct topology_device *devices; /* ends with an empty entry */
	bool has_atclk;
	bool only_primecell; /* the device tree does not say what a mapped device is */
};

const struct topology *topology_find(const char *name);
/* The one of @devices that @output feeds; NULL if it is not connected. */
const struct topology_device *topology_peer(const struct topology_device *devices,
					    const struct topology_output *output);
/* The type of the board's trace units; NULL if it has none. */
const struct component_type *topology_unit_type(const struct topology *topology);
unsigned int topology_count_units(const struct topology *topology);

#endif
