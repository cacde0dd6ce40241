/* SPDX-License-Identifier: MIT */
/* The backends that drive the trace hardware: the tracetool module, and perf's cs_etm PMU. */
#ifndef CAPTURE_BACKENDS_BACKEND_H
#define CAPTURE_BACKENDS_BACKEND_H

#include "capture/trace.h"
#include "uapi/linux/tracetool.h"

/* The trace options, with filters resolved to ranges. Both backends take the module's format. */
struct trace_request {
	const struct trace_options *options;
	const struct target *target;
	VEC(struct tracetool_filter) filters;
};

struct feed *module_backend_open(const struct trace_request *request, struct error *err);
struct feed *perf_backend_open(const struct trace_request *request, struct error *err);

/* The contents of a trace unit's SOURCE record. */
struct source_record {
	struct ttr_source fixed;
	struct ttr_register registers[7];
};

#endif
