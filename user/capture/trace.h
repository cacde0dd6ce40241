/* SPDX-License-Identifier: MIT */
/* The feed of instruction trace. */
#ifndef CAPTURE_TRACE_H
#define CAPTURE_TRACE_H

#include "capture/feed.h"

struct trace_options {
	u64 buffer_size; /* a power of two */
	bool timestamps, cycles, return_stack;
	notice_fn *notice;
};

/* Its options are a struct trace_options. */
feed_open_fn trace_open;

#endif
