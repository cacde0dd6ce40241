/* SPDX-License-Identifier: MIT */
/* What sysfs says of Linux's cs_etm PMU and its trace units, and how its events are configured. */
#ifndef CAPTURE_BACKENDS_PERF_CS_ETM_H
#define CAPTURE_BACKENDS_PERF_CS_ETM_H

#include "capture/backends/backend.h"
#include "perf/abi.h"

struct cs_etm_unit {
	struct source_record source; /* but for its buffer; the trace ID is that of older kernels */
	bool virtual_timestamps;
};

/* Whether Linux's drivers have a trace unit on an online CPU. */
bool cs_etm_is_present(void);
bool cs_etm_has_unit(s32 cpu);
/* Sets the event's type, and its options. */
int cs_etm_configure(const struct trace_options *options, struct perf_event_attr *attr,
		     struct error *err);
/* The unit of @cpu as an event with @options sets it up. Fails if it lacks one of them. */
int cs_etm_describe(s32 cpu, const struct trace_options *options, size_t filters,
		    struct cs_etm_unit *unit, struct error *err);
/* For PERF_EVENT_IOC_SET_FILTER, and then free(). */
char *cs_etm_filter_text(const struct trace_request *request);

#endif
