/* SPDX-License-Identifier: MIT */
/* Chooses the counter backend before the target runs, and checks what this user may count. */
#ifndef COUNTERS_ADMISSION_H
#define COUNTERS_ADMISSION_H

#include "counters/library.h"

/*
 * Makes *@backend definite, and limits @events to user space if that is all that is allowed; both
 * with a notice. Events that this machine lacks are dropped if they are @optional.
 */
int admit_events(struct pmc_events *events, bool optional, enum tracetool_pmc_backend *backend,
		 notice_fn *notice, struct error *err);

static inline const char *pmc_backend_name(enum tracetool_pmc_backend backend)
{
	return backend == TRACETOOL_PMC_MODULE ? "module" : "perf";
}

#endif
