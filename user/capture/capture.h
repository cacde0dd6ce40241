/* SPDX-License-Identifier: MIT */
/* Runs a command and records its trace. */
#ifndef CAPTURE_CAPTURE_H
#define CAPTURE_CAPTURE_H

#include "capture/backend.h"

struct capture_options {
	const char *path; /* "-" for standard output */
	char *const *argv;
	const struct backend_ops *backend;
	struct trace_options trace;
	notice_fn *notice;
};

struct capture_summary {
	const char *name; /* of the file; valid until capture_close() */
	u64 file_bytes, trace_bytes;
	u64 gaps, lost_bytes;
};

/* If it fails, the command has not run and no file has changed. */
struct capture *capture_start(const struct capture_options *options, struct error *err);
/* Records until the command exits or a second interrupt comes, and completes the file. */
int capture_run(struct capture *capture, struct capture_summary *summary, struct error *err);
/* Waits for the command, which is no longer traced, and returns its status as a shell would. */
int capture_close(struct capture *capture);

#endif
