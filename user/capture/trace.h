/* SPDX-License-Identifier: MIT */
/* The feed that records instruction trace, through whichever backend can drive the hardware. */
#ifndef CAPTURE_TRACE_H
#define CAPTURE_TRACE_H

#include "capture/feed.h"

enum trace_backend {
	BACKEND_AUTO,
	BACKEND_MODULE,
	BACKEND_PERF,
};

struct trace_options {
	enum trace_backend backend;
	u64 buffer_size, sink_size; /* powers of two; the sink's may be zero, for the default */
	bool timestamps, cycles, return_stack;
	bool prefer_timestamps; /* enable timestamps only if the trace units support them */
	bool kernel;
	bool lossless;		   /* module backend only */
	VEC(const char *) filters; /* in the syntax that code_search.h describes */
	notice_fn *notice;
};

/* Its options are a struct trace_options. */
feed_open_fn trace_open;

#endif
