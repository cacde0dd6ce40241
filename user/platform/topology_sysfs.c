// SPDX-License-Identifier: MIT
/* Reading sysfs, and the graph that Linux's CoreSight drivers publish there. */
#include "platform/topology_sysfs.h"

#include "base/text.h"

size_t sysfs_read(const char *directory, const char *name, char *text, size_t size)
{
	FILE *file = fopen(path_of("%s/%s", directory, name), "re");
	size_t length = file ? fread(text, 1, size - 1, file) : 0;

	text[length] = '\0';
	if (file)
		fclose(file);
	return length;
}

char *sysfs_follow(const char *directory, const char *name)
{
	return realpath(path_of("%s/%s", directory, name), NULL);
}

static char *link_name(const char *directory, const char *link)
{
	char *path __free(memory) = sysfs_follow(directory, link);

	return path ? text_clean(xstrdup(basename(path))) : NULL;
}

bool sysfs_leads_to(const char *path, const char *name)
{
	char *target __free(memory) = link_name(path, ".");

	return target && !strcmp(target, name);
}

int sysfs_cpu_number(const char *path)
{
	const char *name = basename(path);

	return strncmp(name, "cpu", strlen("cpu")) ? -1 :
						     (int)strtol(name + strlen("cpu"), NULL, 10);
}

void sysfs_find_driver(const char *directory, struct topology_device *device)
{
	device->driver = link_name(directory, "driver");
	/* A built-in driver may have a module directory too, but it has no initstate file. */
	if (sysfs_read(directory, "driver/module/initstate", (char[2]){ 0 }, 2))
		device->module = link_name(directory, "driver/module");
}

void sysfs_refine_kind(const char *directory, struct topology_device *device)
{
	char name[32];

	sysfs_read(directory, "tracetool/kind", name, sizeof(name));
	name[strcspn(name, "\n")] = '\0';
	/* The module has not read the registers of a TMC that only offline CPUs feed. */
	for (enum topology_kind kind = TOPOLOGY_OTHER; kind <= TOPOLOGY_TRBE; kind++)
		if (kind != TOPOLOGY_TMC && !strcmp(name, topology_kind_name(kind)))
			device->kind = kind;
}

static enum topology_kind kind_by_name(const char *name)
{
	static const struct {
		const char *prefix;
		enum topology_kind kind;
	} kinds[] = {
		{ "etm", TOPOLOGY_ETM4 },
		{ "ete", TOPOLOGY_ETE },
		{ "stm", TOPOLOGY_STM },
		{ "funnel", TOPOLOGY_FUNNEL },
		{ "replicator", TOPOLOGY_REPLICATOR },
		{ "catu", TOPOLOGY_CATU },
		{ "tpiu", TOPOLOGY_TPIU },
		{ "etb", TOPOLOGY_ETB },
		{ "tmc_etb", TOPOLOGY_ETB },
		{ "tmc_etf", TOPOLOGY_ETF },
		{ "tmc_etr", TOPOLOGY_ETR },
		{ "trbe", TOPOLOGY_TRBE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strncmp(name, kinds[i].prefix, strlen(kinds[i].prefix)))
			return kinds[i].kind;
	return TOPOLOGY_OTHER;
}

static void add_device(struct topology *topology, const char *path)
{
	struct topology_device device = { .name = text_clean(xstrdup(basename(path))), .cpu = -1 };
	char cpu[16];

	device.kind = kind_by_name(device.name);
	if (device.kind == TOPOLOGY_TRBE)
		device.cpu = (int)strtol(device.name + strlen("trbe"), NULL, 10);
	else if (sysfs_read(path, "cpu", cpu, sizeof(cpu)))
		device.cpu = (int)strtol(cpu, NULL, 10);
	sysfs_find_driver(path_of("%s/..", path), &device);
	vec_push(&topology->devices, device);
}

/* Returns N for a link named "in:N" or "out:N". */
static u32 link_port(const char *path)
{
	return strtoul(strrchr(path, ':') + 1, NULL, 10);
}

static u32 input_from(const char *path, const struct topology_device *device)
{
	string_list inputs __free(strings) = directory_find(path, "connections/in:*");
	u32 port = 0;

	vec_for_each(link, &inputs)
		if (sysfs_leads_to(*link, device->name))
			port = link_port(*link);
	return port;
}

static void add_outputs(struct topology *topology, struct topology_device *device, const char *path)
{
	string_list outputs __free(strings) = directory_find(path, "connections/out:*");

	vec_for_each(link, &outputs) {
		char *name __free(memory) = link_name(*link, ".");
		const struct topology_device *peer = name ? topology_find(topology, name) : NULL;

		if (peer)
			vec_push(&device->outputs,
				 (struct topology_link){ link_port(*link),
							 peer - topology->devices.at,
							 input_from(*link, device) });
	}
}

void topology_read_bus(struct topology *topology, const char *sysfs)
{
	string_list paths __free(strings) = directory_find(sysfs, "bus/coresight/devices/*");

	/* Cross-trigger interfaces carry no trace. */
	vec_for_each(path, &paths)
		if (strncmp(basename(*path), "cti_", strlen("cti_")) != 0)
			add_device(topology, *path);
	vec_for_each(device, &topology->devices)
		add_outputs(topology, device,
			    path_of("%s/bus/coresight/devices/%s", sysfs, device->name));
}
