/* SPDX-License-Identifier: MIT */
/* The PMUs that sysfs describes. As in perf, $SYSFS_PATH overrides /sys. */
#ifndef COUNTERS_PMU_H
#define COUNTERS_PMU_H

#include "base/procfs.h"
#include "counters/event.h"

#define SPE_PMU_NAME "arm_spe"

enum pmu_kind {
	PMU_CORE,
	PMU_UNCORE,
	PMU_OTHER, /* it can follow a thread, but has no counters to run out of */
	PMU_SPE,   /* it writes records to an AUX ring, and counts nothing */
};

struct pmu {
	char *name, *path;
	u32 type;
	enum pmu_kind kind;
	id_list cpus; /* a core PMU's, or those on which to open an uncore one; empty for all */
};

struct pmus {
	VEC(struct pmu) list; /* sorted by name */
	size_t cores;
};

/* Read on first use, and kept. */
const struct pmus *pmus_get(void);
const struct pmu *pmu_of_type(u32 type);
/* `imc` and `uncore_imc` both name uncore_imc_0 and uncore_imc_1, in any letter case. */
bool pmu_is_named(const struct pmu *pmu, const char *name);
/* Whether @a and @b are boxes of the same uncore unit. */
bool pmus_are_alike(const struct pmu *a, const struct pmu *b);
bool pmu_covers(const struct pmu *pmu, int cpu);

/* Returns the sorted names in the PMU's "events" or "format" directory. */
string_list pmu_names(const struct pmu *pmu, const char *directory);
/* Reads @directory/@name@suffix, ignoring the case of @name. Returns text to free(), or NULL. */
char *pmu_read(const struct pmu *pmu, const char *directory, const char *name, const char *suffix);

/* Adds a part to @event from terms such as "inst_retired" or "event=0x3c,edge". */
int pmu_encode(const struct pmu *pmu, const char *terms, struct pmc_event *event,
	       struct error *err);

#endif
