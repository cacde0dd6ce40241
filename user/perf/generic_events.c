// SPDX-License-Identifier: MIT
#include "perf/generic_events.h"

#include <stdio.h>

#include "perf/abi.h"

#define HARDWARE(id) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id
#define SOFTWARE(id) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id

/* clang-format off */
static const struct generic_event named[] = {
	{ "cycles", "cpu-cycles", HARDWARE(CPU_CYCLES), "processor cycles", "cpu_cycles" },
	{ "instructions", NULL, HARDWARE(INSTRUCTIONS), "instructions retired", "inst_retired" },
	{ "branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS), "branches retired",
	  "br_retired" },
	{ "branch-misses", "branch-mispredicts", HARDWARE(BRANCH_MISSES), "mispredicted branches",
	  "br_mis_pred" },
	{ "cache-references", NULL, HARDWARE(CACHE_REFERENCES),
	  "cache accesses; the level depends on the processor", "l1d_cache" },
	{ "cache-misses", NULL, HARDWARE(CACHE_MISSES), "those that missed", "l1d_cache_refill" },
	{ "bus-cycles", NULL, HARDWARE(BUS_CYCLES), "cycles of the bus clock", "bus_cycles" },
	{ "ref-cycles", NULL, HARDWARE(REF_CPU_CYCLES), "cycles at the nominal frequency", NULL },
	{ "stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND),
	  "cycles with no instruction to issue", "stall_frontend" },
	{ "stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND),
	  "cycles in which instructions could not issue", "stall_backend" },
	{ "task-clock", NULL, SOFTWARE(TASK_CLOCK), "time that the threads ran", NULL },
	{ "cpu-clock", NULL, SOFTWARE(CPU_CLOCK), "time, by each CPU's timer", NULL },
	{ "context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES), "times a thread left a CPU", NULL },
	{ "cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS), "moves between CPUs", NULL },
	{ "page-faults", "faults", SOFTWARE(PAGE_FAULTS), "page faults", NULL },
	{ "minor-faults", NULL, SOFTWARE(PAGE_FAULTS_MIN), "page faults that needed no I/O", NULL },
	{ "major-faults", NULL, SOFTWARE(PAGE_FAULTS_MAJ), "page faults that needed I/O", NULL },
	{ "alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS),
	  "unaligned accesses that the kernel fixed", NULL },
	{ "emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS),
	  "instructions that the kernel emulated", NULL },
};
/* clang-format on */

static const char *const caches[] = {
	[PERF_COUNT_HW_CACHE_L1D] = "L1-dcache", [PERF_COUNT_HW_CACHE_L1I] = "L1-icache",
	[PERF_COUNT_HW_CACHE_LL] = "LLC",	 [PERF_COUNT_HW_CACHE_DTLB] = "dTLB",
	[PERF_COUNT_HW_CACHE_ITLB] = "iTLB",	 [PERF_COUNT_HW_CACHE_BPU] = "branch",
	[PERF_COUNT_HW_CACHE_NODE] = "node",
};

/* By operation, and then by result. */
static const char *const accesses[] = {
	"loads", "load-misses", "stores", "store-misses", "prefetches", "prefetch-misses",
};

bool generic_event_at(size_t index, struct generic_event *generic)
{
	size_t cache, access;

	if (index < ARRAY_SIZE(named)) {
		*generic = named[index];
		return true;
	}
	cache = (index - ARRAY_SIZE(named)) / ARRAY_SIZE(accesses);
	access = (index - ARRAY_SIZE(named)) % ARRAY_SIZE(accesses);
	if (cache >= ARRAY_SIZE(caches))
		return false;
	*generic = (struct generic_event){ .type = PERF_TYPE_HW_CACHE,
					   .config = cache | access / 2 << 8 | access % 2 << 16,
					   .description = "" };
	snprintf(generic->name, sizeof(generic->name), "%s-%s", caches[cache], accesses[access]);
	return true;
}
