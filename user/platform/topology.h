/* SPDX-License-Identifier: MIT */
/* This machine's CoreSight devices and how trace flows between them, from sysfs alone. */
#ifndef PLATFORM_TOPOLOGY_H
#define PLATFORM_TOPOLOGY_H

#include "base/error.h"
#include "base/vec.h"

/* The sinks come last, from the least useful to the most. */
enum topology_kind {
	TOPOLOGY_OTHER,
	TOPOLOGY_ETM3,
	TOPOLOGY_ETM4,
	TOPOLOGY_ETM4_SYSREG,
	TOPOLOGY_TRACE_UNIT, /* an ETMv4 or an ETE: ACPI does not say which */
	TOPOLOGY_ETE,
	TOPOLOGY_STM,
	TOPOLOGY_FUNNEL,
	TOPOLOGY_STATIC_FUNNEL,
	TOPOLOGY_REPLICATOR,
	TOPOLOGY_STATIC_REPLICATOR,
	TOPOLOGY_CATU,
	TOPOLOGY_TPIU,
	TOPOLOGY_ETB,
	TOPOLOGY_ETF,
	TOPOLOGY_TMC, /* an ETB, ETF or ETR: only its registers say which */
	TOPOLOGY_ETR,
	TOPOLOGY_TRBE,
};

struct topology_link {
	u32 port;
	size_t peer; /* an index into the topology's devices */
	u32 peer_port;
};

struct topology_device {
	char *name; /* the Linux device's name, or else the firmware node's */
	enum topology_kind kind;
	int cpu;       /* a trace unit's CPU; -1 for other devices, or if Linux does not run it */
	bool disabled; /* by the firmware */
	char *driver;  /* NULL if none is bound */
	char *module;  /* the driver's; NULL if it is built in */
	VEC(struct topology_link) outputs;
};

struct topology {
	VEC(struct topology_device) devices;
	bool links_missing; /* under ACPI, while some device has no driver */
};

/* @sysfs is normally "/sys". A machine with no CoreSight has no devices, which is no error. */
int topology_read(struct topology *topology, const char *sysfs, struct error *err);
void topology_free(struct topology *topology);

const char *topology_kind_name(enum topology_kind kind);
/* Whether it is a kind of trace unit that capture can use. */
bool topology_is_trace_unit(const struct topology_device *device);
/* Returns the device called @name, or NULL. */
struct topology_device *topology_find(struct topology *topology, const char *name);
/* Returns the most useful sink that @device's trace can reach, or NULL. */
const struct topology_device *topology_sink_of(const struct topology *topology,
					       const struct topology_device *device);

#endif
