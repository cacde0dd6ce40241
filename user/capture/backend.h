/* SPDX-License-Identifier: MIT */
/* A way to drive the trace hardware. It speaks in the capture file's records. */
#ifndef CAPTURE_BACKEND_H
#define CAPTURE_BACKEND_H

#include "base/error.h"
#include "format/record.h"

struct trace_options {
	u64 buffer_size; /* a power of two */
	bool timestamps, cycles, return_stack;
};

struct backend {
	const struct backend_ops *ops;
	int fd;	    /* readable when there are records */
	bool ended; /* there will be no more */
};

struct backend_ops {
	const char *name;
	/* Traces @pid and its descendants, from its next exec. */
	struct backend *(*open)(const struct trace_options *options, s32 pid, struct error *err);
	/*
	 * Gives a record that is valid until the next call. Returns false at the end of each batch,
	 * so that the caller gets a turn however fast trace arrives.
	 */
	bool (*next)(struct backend *backend, struct record *record);
	/* What has been captured still comes, up to the end. */
	int (*stop)(struct backend *backend, struct error *err);
	void (*close)(struct backend *backend);
};

/* tracetool.ko */
extern const struct backend_ops module_backend;

#endif
