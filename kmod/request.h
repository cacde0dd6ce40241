/* SPDX-License-Identifier: GPL-2.0 */
/* What a TRACE command asks for, checked as far as it can be without the hardware. */
#ifndef TT_REQUEST_H
#define TT_REQUEST_H

#include <linux/cpumask.h>

#include "hardware.h"

struct nlattr;

struct tt_request {
	struct tt_trace_options options;
	pid_t sender; /* the TGID that sent the request */
	pid_t target; /* any thread of the target; unused with TRACETOOL_TRACE_ALL */
	struct cpumask cpus;
	struct tracetool_filter filters[TRACETOOL_FILTERS_MAX]; /* options.range_count of them */
};

static inline bool tt_request_has(const struct tt_request *request, u32 flag)
{
	return request->options.flags & flag;
}

/* @request must be zeroed. */
int tt_request_parse(struct tt_request *request, struct nlattr **attrs, struct tt_error *err);
/* Checks the size of a ring or a sink. @what names it in the message. */
int tt_request_check_size(const char *what, u64 size, u64 min, u64 max, struct tt_error *err);

#endif
