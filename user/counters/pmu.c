// SPDX-License-Identifier: MIT
#include "counters/pmu.h"

#include <ctype.h>
#include <dirent.h>
#include <pthread.h>
#include <strings.h>
#include <unistd.h>

#define UNCORE_PREFIX "uncore_"

static struct pmus pmus;

/* A dot marks an event's .scale or .unit. */
static int is_plain(const struct dirent *entry)
{
	return !strchr(entry->d_name, '.');
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static name_list directory_names(const char *path, int (*wanted)(const struct dirent *))
{
	struct dirent **entries;
	int count = scandir(path, &entries, wanted, versionsort);
	name_list names = { 0 };

	for (int i = 0; i < count; i++) {
		vec_push(&names, xstrdup(entries[i]->d_name));
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
	return names;
}

void names_free(name_list *names)
{
	vec_for_each(name, names)
		free(*name);
	vec_free(names);
}

static bool read_cpus(struct pmu *pmu, const char *file)
{
	char *list = procfs_line("%s/%s", pmu->path, file);
	bool found = list && cpu_list_parse(list, &pmu->cpus);

	free(list);
	return found;
}

static void add_pmu(const char *root, const char *name)
{
	struct pmu pmu = { .kind = PMU_OTHER };
	u64 type;

	if (!procfs_number(&type, "%s/%s/type", root, name))
		return;
	pmu.name = xstrdup(name);
	pmu.path = xasprintf("%s/%s", root, name);
	pmu.type = type;
	if (read_cpus(&pmu, "cpus") || !strcmp(name, "cpu"))
		pmu.kind = PMU_CORE;
	else if (read_cpus(&pmu, "cpumask"))
		pmu.kind = PMU_UNCORE;
	pmus.cores += pmu.kind == PMU_CORE;
	vec_push(&pmus.list, pmu);
}

static void pmus_read(void)
{
	char *root =
		xasprintf("%s/bus/event_source/devices", secure_getenv("SYSFS_PATH") ?: "/sys");
	name_list names = directory_names(root, is_visible);

	vec_for_each(name, &names)
		add_pmu(root, *name);
	names_free(&names);
	free(root);
}

const struct pmus *pmus_get(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, pmus_read);
	return &pmus;
}

const struct pmu *pmu_of_type(u32 type)
{
	vec_for_each(pmu, &pmus_get()->list)
		if (pmu->type == type)
			return pmu;
	return NULL;
}

/* Returns the length of @name without a trailing box number such as "_0". */
static size_t unit_length(const char *name)
{
	const char *last = strrchr(name, '_');

	if (last && isdigit((u8)last[1]) && !last[1 + strspn(last + 1, "0123456789")])
		return last - name;
	return strlen(name);
}

static bool names_unit(const char *full, const char *name)
{
	return !strcasecmp(full, name) ||
	       (strlen(name) == unit_length(full) && !strncasecmp(full, name, strlen(name)));
}

bool pmu_is_named(const struct pmu *pmu, const char *name)
{
	return names_unit(pmu->name, name) ||
	       (!strncmp(pmu->name, UNCORE_PREFIX, strlen(UNCORE_PREFIX)) &&
		names_unit(pmu->name + strlen(UNCORE_PREFIX), name));
}

bool pmus_are_alike(const struct pmu *a, const struct pmu *b)
{
	return unit_length(a->name) == unit_length(b->name) &&
	       !strncmp(a->name, b->name, unit_length(a->name));
}

bool pmu_covers(const struct pmu *pmu, int cpu)
{
	return !pmu->cpus.count || id_list_has(&pmu->cpus, cpu);
}

name_list pmu_names(const struct pmu *pmu, const char *directory)
{
	char *path = xasprintf("%s/%s", pmu->path, directory);
	name_list names = directory_names(path, is_plain);

	free(path);
	return names;
}

/* POWER lists thousands of events, so try the exact name before searching in any case. */
char *pmu_read(const struct pmu *pmu, const char *directory, const char *name, const char *suffix)
{
	char *path = xasprintf("%s/%s/%s", pmu->path, directory, name), *text = NULL;
	name_list names = { 0 };

	if (!access(path, F_OK))
		text = procfs_line("%s%s", path, suffix);
	else
		names = pmu_names(pmu, directory);
	vec_for_each(file, &names)
		if (!text && !strcasecmp(*file, name))
			text = procfs_line("%s/%s/%s%s", pmu->path, directory, *file, suffix);
	names_free(&names);
	free(path);
	return text;
}
