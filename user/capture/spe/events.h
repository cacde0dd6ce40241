/* SPDX-License-Identifier: MIT */
/* Opens perf's arm_spe events. */
#ifndef CAPTURE_SPE_EVENTS_H
#define CAPTURE_SPE_EVENTS_H

#include "capture/perf_rings.h"
#include "capture/sampler.h"

/*
 * Checks that the options suit SPE, and fills in the period. If the user may not sample the kernel,
 * it restricts the event.
 */
int spe_prepare(struct sampler_options *options, struct error *err);
/* Opens a ring for each CPU, disabled. That of a CPU without SPE only shows that the target ran. */
int spe_events_open(struct perf_rings *rings, const struct sampler_options *options,
		    const struct target *target, struct error *err);

#endif
