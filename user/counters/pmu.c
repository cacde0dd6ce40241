// SPDX-License-Identifier: MIT
#include "counters/pmu.h"

#include <ctype.h>
#include <pthread.h>
#include <strings.h>
#include <unistd.h>

#define UNCORE_PREFIX "uncore_"

static struct pmus pmus;

static void add_pmu(const char *path)
{
	struct pmu pmu = { .kind = PMU_OTHER };
	u64 type;

	if (!procfs_number(&type, "%s/type", path))
		return;
	pmu.name = xstrdup(basename(path));
	pmu.path = xstrdup(path);
	pmu.type = type;
	if (procfs_read_cpus(&pmu.cpus, path_of("%s/cpus", pmu.path)) || !strcmp(pmu.name, "cpu"))
		pmu.kind = PMU_CORE;
	else if (procfs_read_cpus(&pmu.cpus, path_of("%s/cpumask", pmu.path)))
		pmu.kind = pmu_is_named(&pmu, SPE_PMU_NAME) ? PMU_SPE : PMU_UNCORE;
	pmus.cores += pmu.kind == PMU_CORE;
	vec_push(&pmus.list, pmu);
}

static void pmus_read(void)
{
	string_list paths __free(strings) =
		directory_find(secure_getenv("SYSFS_PATH") ?: "/sys", "bus/event_source/devices/*");

	vec_for_each(path, &paths)
		add_pmu(*path);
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

string_list pmu_names(const struct pmu *pmu, const char *directory)
{
	string_list paths __free(strings) = directory_find(pmu->path, path_of("%s/*", directory));
	string_list names = { 0 };

	/* A dot marks an event's .scale or .unit. */
	vec_for_each(path, &paths)
		if (!strchr(basename(*path), '.'))
			vec_push(&names, xstrdup(basename(*path)));
	return names;
}

/* POWER lists thousands of events, so try the exact name before searching in any case. */
char *pmu_read(const struct pmu *pmu, const char *directory, const char *name, const char *suffix)
{
	char *path = path_of("%s/%s/%s", pmu->path, directory, name), *text = NULL;
	string_list names __free(strings) = { 0 };

	if (!access(path, F_OK))
		text = procfs_line("%s%s", path, suffix);
	else
		names = pmu_names(pmu, directory);
	vec_for_each(file, &names)
		if (!text && !strcasecmp(*file, name))
			text = procfs_line("%s/%s/%s%s", pmu->path, directory, *file, suffix);
	return text;
}
