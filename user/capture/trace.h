/* SPDX-License-Identifier: MIT */
/* The feed of instruction trace, from whichever back end can drive the hardware. */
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
	bool prefer_timestamps; /* they were not asked for, and are left out if a unit has none */
	bool kernel;
	bool lossless;		   /* if the module records */
	VEC(const char *) filters; /* as code_search.h spells them */
	notice_fn *notice;
};

/* Its options are a struct trace_options. */
feed_open_fn trace_open;

#endif
