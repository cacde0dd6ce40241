// SPDX-License-Identifier: GPL-2.0
/* Replaces the tracing code in a module that is built with counters only. */
#include "trace.h"

int tt_trace_init(void)
{
	return 0;
}

void tt_trace_exit(void)
{
}

struct tt_trace *tt_trace_start(struct tt_ring *ring, const struct tt_request *request,
				struct tt_error *err)
{
	return ERR_PTR(tt_fail(
		err, -ENODEV,
		"tracetool.ko was built without CoreSight: capture needs an arm64 kernel with a device tree or ACPI"));
}

void tt_trace_stop(struct tt_trace *trace, enum tracetool_end_reason reason)
{
}

void tt_trace_destroy(struct tt_trace *trace)
{
}

void tt_trace_poll(struct tt_trace *trace)
{
}
