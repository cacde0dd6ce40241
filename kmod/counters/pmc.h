/* SPDX-License-Identifier: GPL-2.0 */
/* One performance counter. The caller serialises the calls. */
#ifndef TT_COUNTERS_PMC_H
#define TT_COUNTERS_PMC_H

#include "error.h"
#include "samples.h"

struct tt_pmc;

#define TT_PMC_ANY_CPU (-1)

struct tt_pmc_config {
	u32 id;
	u32 flags;  /* TRACETOOL_PMC_F_* */
	int cpu;    /* or TT_PMC_ANY_CPU, for threads */
	u64 period; /* zero if it only counts */
	struct tt_samples *samples;
	const struct tracetool_pmc_event *events; /* need not be aligned */
	unsigned int event_count;
};

struct tt_pmc_reading {
	u64 value, enabled, running;
};

/* Returns an ERR_PTR() on failure. */
struct tt_pmc *tt_pmc_create(const struct tt_pmc_config *config, struct tt_error *err);
void tt_pmc_destroy(struct tt_pmc *pmc);

int tt_pmc_attach(struct tt_pmc *pmc, u32 tid, struct tt_error *err);
int tt_pmc_detach(struct tt_pmc *pmc, u32 tid, struct tt_error *err);
void tt_pmc_run(struct tt_pmc *pmc, bool running);

struct tt_pmc_reading tt_pmc_read(struct tt_pmc *pmc);
/* Returns the reading that @value replaces. */
struct tt_pmc_reading tt_pmc_swap(struct tt_pmc *pmc, u64 value);
u64 tt_pmc_lost(const struct tt_pmc *pmc);

#endif
