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
	hwaddr base;	  /* 0 for a device with system registers only */
	unsigned int cpu; /* of a trace unit, which is left out when the board has fewer */
	struct topology_output outputs[COMPONENT_OUTPUTS];
};

struct topology {
	const char *name;
	const struct topology_device *devices; /* ends with an empty entry */
	bool has_trbe;			       /* and with it, trace system registers */
};

const struct topology *topology_find(const char *name);

#endif
