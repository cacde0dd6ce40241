/* SPDX-License-Identifier: MIT */
/* The flight recorder: a feed of trace whose last part is saved when a trigger fires. */
#ifndef CAPTURE_RECORDER_RECORDER_H
#define CAPTURE_RECORDER_RECORDER_H

#include "capture/recorder/triggers.h"
#include "capture/trace.h"

struct recorder_options {
	const struct trace_options *trace; /* its buffer_size is the size of the window */
	const char *path;		   /* of the capture; kept calls are named after it */
	struct triggers triggers;
};

/* Its options are a struct recorder_options. */
feed_open_fn recorder_open;

#endif
