/* SPDX-License-Identifier: MIT */
/* Reads the cs_etm PMU and its trace units from sysfs, and configures its events. */
#ifndef CAPTURE_BACKENDS_PERF_CS_ETM_H
#define CAPTURE_BACKENDS_PERF_CS_ETM_H

#include "capture/backends/backend.h"
#include "perf/abi.h"

struct cs_etm_unit {
	struct source_record source; /* with no buffer yet, and older kernels' fixed trace ID */
	bool virtual_timestamps;
	bool has_trbe; /* otherwise it may share a sink */
};

/* Whether Linux's drivers have a trace unit on an online CPU. */
bool cs_etm_is_present(void);
bool cs_etm_has_unit(s32 cpu);
/* Sets the event's type, and its options. */
int cs_etm_configure(const struct trace_options *options, struct perf_event_attr *attr,
		     struct error *err);
/* Describes @cpu's trace unit as Linux will program it. Fails if it lacks one of @options. */
int cs_etm_describe(s32 cpu, const struct trace_options *options, size_t filters,
		    struct cs_etm_unit *unit, struct error *err);
/* Returns the argument for PERF_EVENT_IOC_SET_FILTER, which the caller frees. */
char *cs_etm_filter_text(const struct trace_request *request);

#endif
