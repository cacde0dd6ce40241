// SPDX-License-Identifier: MIT
/*
 * The CoreSight devices in ACPI's namespace. Sysfs does not show the _DSD objects that link them,
 * so the links are known only from a driver that has read those.
 */
#include "base/text.h"
#include "platform/topology_sysfs.h"

#define STATUS_ENABLED BIT(1)

static const struct {
	const char *id;
	enum topology_kind kind;
} kinds[] = {
	{ "ARMHC500", TOPOLOGY_TRACE_UNIT },	{ "ARMHC501", TOPOLOGY_ETR },
	{ "ARMHC502", TOPOLOGY_STM },		{ "ARMHC979", TOPOLOGY_TPIU },
	{ "ARMHC97C", TOPOLOGY_TMC },		{ "ARMHC985", TOPOLOGY_STATIC_REPLICATOR },
	{ "ARMHC98D", TOPOLOGY_REPLICATOR },	{ "ARMHC9CA", TOPOLOGY_CATU },
	{ "ARMHC9FE", TOPOLOGY_STATIC_FUNNEL }, { "ARMHC9FF", TOPOLOGY_FUNNEL },
};

static enum topology_kind node_kind(const char *node)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strncmp(basename(node), kinds[i].id, strlen(kinds[i].id)))
			return kinds[i].kind;
	return TOPOLOGY_OTHER;
}

/* A trace unit is a child of its CPU. */
static int node_cpu(const char *node)
{
	char *cpu __free(memory) = sysfs_follow(node, "../physical_node");

	return cpu ? sysfs_cpu_number(cpu) : -1;
}

static bool node_is_disabled(const char *node)
{
	char status[16];

	return sysfs_read(node, "status", status, sizeof(status)) &&
	       !(strtoul(status, NULL, 10) & STATUS_ENABLED);
}

/* Linux's CoreSight drivers create a child device under each device that they bind to. */
static bool is_on_coresight_bus(const char *directory)
{
	string_list links __free(strings) = directory_find(directory, "[a-z]*[0-9]/subsystem");
	bool held = false;

	vec_for_each(link, &links)
		held |= sysfs_leads_to(*link, "coresight");
	return held;
}

/* @directory is that of the device that a driver binds to, and need not exist. */
static void add_device(struct topology *topology, const char *name, const char *directory,
		       struct topology_device device)
{
	device.name = text_clean(xstrdup(name));
	sysfs_find_driver(directory, &device);
	sysfs_refine_kind(directory, &device);
	vec_push(&topology->devices, device);
}

/* The module's sysfs file has a line "PORT PEER INPUT" for each output. */
static void add_outputs(struct topology *topology, const char *node)
{
	struct topology_device *device = topology_find(topology, basename(node));
	char text[1024], *rest = text;

	if (!device)
		return;
	sysfs_read(node, "physical_node/tracetool/outputs", text, sizeof(text));
	while (*rest) {
		char *port = strsep(&rest, " "), *name = strsep(&rest, " ");
		char *input = strsep(&rest, "\n");
		const struct topology_device *peer;

		if (!rest)
			return;
		peer = topology_find(topology, name);
		if (peer)
			vec_push(&device->outputs,
				 (struct topology_link){ strtoul(port, NULL, 10),
							 peer - topology->devices.at,
							 strtoul(input, NULL, 10) });
	}
}

static void add_node(struct topology *topology, const char *node)
{
	struct topology_device device = { .kind = node_kind(node), .cpu = -1 };
	const char *directory = path_of("%s/physical_node", node);

	if (device.kind != TOPOLOGY_OTHER && !is_on_coresight_bus(directory)) {
		if (device.kind == TOPOLOGY_TRACE_UNIT)
			device.cpu = node_cpu(node);
		device.disabled = node_is_disabled(node);
		add_device(topology, basename(node), directory, device);
	}
}

/* The TRBE has no node. One platform device stands for every CPU's. */
static void add_trbe(struct topology *topology, const char *sysfs)
{
	char *directory __free(memory) = sysfs_follow(sysfs, "bus/platform/devices/arm,trbe");

	if (!directory)
		return;
	if (!is_on_coresight_bus(directory))
		add_device(topology, basename(directory), directory,
			   (struct topology_device){ .kind = TOPOLOGY_TRBE, .cpu = -1 });
	/* Only an ETE has a TRBE. */
	vec_for_each(device, &topology->devices)
		if (device->kind == TOPOLOGY_TRACE_UNIT)
			device->kind = TOPOLOGY_ETE;
}

/* The module binds to every usable device, so once it is loaded, unbound ones do not matter. */
static bool links_are_missing(const struct topology *topology)
{
	bool missing = false;

	vec_for_each(device, &topology->devices) {
		if (device->driver && !strcmp(device->driver, "tracetool"))
			return false;
		missing |= !device->driver && !device->disabled && device->kind != TOPOLOGY_STM &&
			   device->kind != TOPOLOGY_TPIU && device->kind != TOPOLOGY_CATU &&
			   device->kind != TOPOLOGY_TRBE &&
			   !(topology_is_trace_unit(device) && device->cpu < 0);
	}
	return missing;
}

void topology_read_acpi(struct topology *topology, const char *sysfs)
{
	string_list nodes __free(strings) = directory_find(sysfs, "bus/acpi/devices/ARMHC*");

	vec_for_each(node, &nodes)
		add_node(topology, *node);
	vec_for_each(node, &nodes)
		add_outputs(topology, *node);
	add_trbe(topology, sysfs);
	topology->links_missing = links_are_missing(topology);
}
