// SPDX-License-Identifier: MIT
#include "platform/topology.h"

#include <dirent.h>

#include "platform/topology_sysfs.h"

const char *topology_kind_name(enum topology_kind kind)
{
	static const char *const names[] = {
		[TOPOLOGY_OTHER] = "other",
		[TOPOLOGY_ETM3] = "etmv3",
		[TOPOLOGY_ETM4] = "etmv4",
		[TOPOLOGY_ETM4_SYSREG] = "etmv4-sysreg",
		[TOPOLOGY_TRACE_UNIT] = "trace-unit",
		[TOPOLOGY_ETE] = "ete",
		[TOPOLOGY_STM] = "stm",
		[TOPOLOGY_FUNNEL] = "funnel",
		[TOPOLOGY_STATIC_FUNNEL] = "static-funnel",
		[TOPOLOGY_REPLICATOR] = "replicator",
		[TOPOLOGY_STATIC_REPLICATOR] = "static-replicator",
		[TOPOLOGY_CATU] = "catu",
		[TOPOLOGY_TPIU] = "tpiu",
		[TOPOLOGY_ETB] = "etb",
		[TOPOLOGY_ETF] = "etf",
		[TOPOLOGY_TMC] = "tmc",
		[TOPOLOGY_ETR] = "etr",
		[TOPOLOGY_TRBE] = "trbe",
	};

	return names[kind];
}

struct topology_device *topology_find(struct topology *topology, const char *name)
{
	vec_for_each(device, &topology->devices)
		if (!strcmp(device->name, name))
			return device;
	return NULL;
}

bool topology_is_trace_unit(const struct topology_device *device)
{
	return device->kind >= TOPOLOGY_ETM4 && device->kind <= TOPOLOGY_ETE;
}

/* Firmware does not link an ETE to its CPU's TRBE. The device tree has one node for all TRBEs. */
static void link_trbes(struct topology *topology)
{
	vec_for_each(ete, &topology->devices) {
		for (size_t i = 0; ete->kind == TOPOLOGY_ETE && i < topology->devices.count; i++) {
			const struct topology_device *trbe = &topology->devices.at[i];

			if (trbe->kind == TOPOLOGY_TRBE && (trbe->cpu < 0 || trbe->cpu == ete->cpu))
				vec_push(&ete->outputs, (struct topology_link){ .peer = i });
		}
	}
}

/* Among the TMC's configurations, only an ETR feeds a CATU, and only an ETF feeds anything else. */
static void infer_tmc_kinds(struct topology *topology)
{
	vec_for_each(tmc, &topology->devices) {
		if (tmc->kind != TOPOLOGY_TMC || !tmc->outputs.count)
			continue;
		tmc->kind = topology->devices.at[tmc->outputs.at[0].peer].kind == TOPOLOGY_CATU ?
				    TOPOLOGY_ETR :
				    TOPOLOGY_ETF;
	}
}

int topology_read(struct topology *topology, const char *sysfs, struct error *err)
{
	DIR *directory = opendir(sysfs);

	*topology = (struct topology){ 0 };
	if (!directory)
		return fail(err, "cannot read %s: %m", sysfs);
	closedir(directory);
	topology_read_device_tree(topology, sysfs);
	if (!topology->devices.count) {
		topology_read_bus(topology, sysfs);
		topology_read_acpi(topology, sysfs);
	}
	infer_tmc_kinds(topology);
	link_trbes(topology);
	return 0;
}

void topology_free(struct topology *topology)
{
	vec_for_each(device, &topology->devices) {
		free(device->name);
		free(device->driver);
		free(device->module);
		vec_free(&device->outputs);
	}
	vec_free(&topology->devices);
}

const struct topology_device *topology_sink_of(const struct topology *topology,
					       const struct topology_device *device)
{
	bool *seen __free(memory) = xcalloc(topology->devices.count, sizeof(*seen));
	VEC(const struct topology_device *) pending __free(vec) = { 0 };
	const struct topology_device *best = NULL;

	vec_push(&pending, device);
	while (pending.count) {
		device = pending.at[--pending.count];
		if (device->disabled || seen[device - topology->devices.at])
			continue;
		seen[device - topology->devices.at] = true;
		if (device->kind > (best ? best->kind : TOPOLOGY_TPIU))
			best = device;
		vec_for_each(link, &device->outputs)
			vec_push(&pending, &topology->devices.at[link->peer]);
	}
	return best;
}
