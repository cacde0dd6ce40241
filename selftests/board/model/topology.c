// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"

#include "etm.h"
#include "topology.h"

#define ETM(n)                                                                                     \
	{                                                                                          \
		.name = "etm" #n, .type = &etm_type, .base = 0x0b100000 + (n)*0x10000, .cpu = (n), \
		.outputs = { { "funnel", (n) } },                                                  \
	}
#define ETE(n)                                                  \
	{                                                       \
		.name = "ete" #n, .type = &ete_type, .cpu = (n) \
	}

/* As on Juno, the ETR is on the replicator's second output. */
static const struct topology_device etm_devices[] = {
	ETM(0),
	ETM(1),
	ETM(2),
	ETM(3),
	ETM(4),
	ETM(5),
	ETM(6),
	ETM(7),
	{ "funnel", &funnel_type, 0x0b000000, .outputs = { { "etf", 0 } } },
	{ "etf", &etf_type, 0x0b010000, .outputs = { { "replicator", 0 } } },
	{ "replicator", &replicator_type, 0x0b020000, .outputs = { [1] = { "etr", 0 } } },
	{ "etr", &etr_type, 0x0b030000, .outputs = {} },
	{},
};

static const struct topology_device ete_devices[] = {
	ETE(0), ETE(1), ETE(2), ETE(3), ETE(4), ETE(5), ETE(6), ETE(7), {},
};

static const struct topology_device no_devices[] = { {} };

static const struct topology topologies[] = {
	{ .name = "etm", .devices = etm_devices },
	{ .name = "ete", .devices = ete_devices, .has_trbe = true },
	{ .name = "none", .devices = no_devices },
};

const struct topology *topology_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(topologies); i++)
		if (!strcmp(topologies[i].name, name))
			return &topologies[i];
	return NULL;
}
