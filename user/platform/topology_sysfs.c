// SPDX-License-Identifier: MIT
/* Reading sysfs, and the graph that Linux's CoreSight drivers publish there. */
#include "platform/topology_sysfs.h"

#include <stdio.h>

#include "base/text.h"

static int natural_order(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

glob_t sysfs_glob(const char *directory, const char *pattern)
{
	VEC(char) quoted = { 0 };
	glob_t found = { 0 };

	for (; *directory; directory++) {
		if (strchr("*?[\\", *directory))
			vec_push(&quoted, '\\');
		vec_push(&quoted, *directory);
	}
	vec_push(&quoted, '/');
	vec_append(&quoted, pattern, strlen(pattern) + 1);
	if (!glob(quoted.at, GLOB_NOSORT, NULL, &found))
		qsort(found.gl_pathv, found.gl_pathc, sizeof(*found.gl_pathv), natural_order);
	vec_free(&quoted);
	return found;
}

size_t sysfs_read(const char *directory, const char *name, char *text, size_t size)
{
	char *path = xasprintf("%s/%s", directory, name);
	FILE *file = fopen(path, "re");
	size_t length = file ? fread(text, 1, size - 1, file) : 0;

	text[length] = '\0';
	if (file)
		fclose(file);
	free(path);
	return length;
}

char *sysfs_follow(const char *directory, const char *name)
{
	char *link = xasprintf("%s/%s", directory, name);
	char *path = realpath(link, NULL);

	free(link);
	return path;
}

static char *link_name(const char *directory, const char *link)
{
	char *path = sysfs_follow(directory, link);
	char *name = path ? text_clean(xstrdup(basename(path))) : NULL;

	free(path);
	return name;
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
	char *parent = xasprintf("%s/..", path);
	char cpu[16];

	device.kind = kind_by_name(device.name);
	if (device.kind == TOPOLOGY_TRBE)
		device.cpu = (int)strtol(device.name + strlen("trbe"), NULL, 10);
	else if (sysfs_read(path, "cpu", cpu, sizeof(cpu)))
		device.cpu = (int)strtol(cpu, NULL, 10);
	sysfs_find_driver(parent, &device);
	vec_push(&topology->devices, device);
	free(parent);
}

/* Returns N for a link named "in:N" or "out:N". */
static u32 link_port(const char *path)
{
	return strtoul(strrchr(path, ':') + 1, NULL, 10);
}

static bool link_leads_to(const char *path, const struct topology_device *device)
{
	char *name = link_name(path, ".");
	bool same = name && !strcmp(name, device->name);

	free(name);
	return same;
}

static u32 input_from(const char *path, const struct topology_device *device)
{
	glob_t inputs = sysfs_glob(path, "connections/in:*");
	u32 port = 0;

	for (size_t i = 0; i < inputs.gl_pathc; i++)
		if (link_leads_to(inputs.gl_pathv[i], device))
			port = link_port(inputs.gl_pathv[i]);
	globfree(&inputs);
	return port;
}

static void add_outputs(struct topology *topology, struct topology_device *device, const char *path)
{
	glob_t outputs = sysfs_glob(path, "connections/out:*");

	for (size_t i = 0; i < outputs.gl_pathc; i++) {
		const char *link = outputs.gl_pathv[i];
		char *name = link_name(link, ".");

		for (size_t peer = 0; name && peer < topology->devices.count; peer++)
			if (!strcmp(name, topology->devices.at[peer].name))
				vec_push(&device->outputs,
					 (struct topology_link){ link_port(link), peer,
								 input_from(link, device) });
		free(name);
	}
	globfree(&outputs);
}

void topology_read_bus(struct topology *topology, const char *sysfs)
{
	glob_t found = sysfs_glob(sysfs, "bus/coresight/devices/*");
	VEC(const char *) paths = { 0 };

	for (size_t i = 0; i < found.gl_pathc; i++) {
		/* Cross-trigger interfaces carry no trace. */
		if (!strncmp(basename(found.gl_pathv[i]), "cti_", strlen("cti_")))
			continue;
		add_device(topology, found.gl_pathv[i]);
		vec_push(&paths, found.gl_pathv[i]);
	}
	for (size_t i = 0; i < paths.count; i++)
		add_outputs(topology, &topology->devices.at[i], paths.at[i]);
	vec_free(&paths);
	globfree(&found);
}
