/* SPDX-License-Identifier: MIT */
/* The ways to drive the trace hardware. */
#ifndef CAPTURE_BACKENDS_BACKEND_H
#define CAPTURE_BACKENDS_BACKEND_H

#include "capture/trace.h"
#include "uapi/linux/tracetool.h"

/* The options, with their filters resolved. perf's filters mean what the module's do. */
struct trace_request {
	const struct trace_options *options;
	const struct target *target;
	VEC(struct tracetool_filter) filters;
};

struct feed *module_backend_open(const struct trace_request *request, struct error *err);
struct feed *perf_backend_open(const struct trace_request *request, struct error *err);

/* What the SOURCE record of a trace unit holds. */
struct source_record {
	struct ttr_source fixed;
	struct ttr_register registers[7];
};

#endif
