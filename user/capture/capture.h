/* SPDX-License-Identifier: MIT */
/* Records a target's trace and samples in one file, with its threads, mappings and code. */
#ifndef CAPTURE_CAPTURE_H
#define CAPTURE_CAPTURE_H

#include "capture/feed.h"

#define CAPTURE_FEEDS_MAX 4

struct capture_options {
	const char *path; /* "-" for standard output */
	struct target_options target;
	bool traces;   /* trace is recorded, so modified code must be detected */
	bool kernel;   /* store the kernel's code and symbols too */
	bool lossless; /* pause the target rather than lose trace */
	bool compress;
	/* The feeds are opened in order. An entry with no @open is skipped. */
	struct capture_feed {
		feed_open_fn *open;
		const void *options;
	} feeds[CAPTURE_FEEDS_MAX];
	notice_fn *notice;
};

struct capture_summary {
	const char *name; /* the file's name, valid until capture_close(); NULL if none was kept */
	bool traced;
	u64 file_bytes, trace_bytes;
	u64 gaps, lost_bytes;
	u64 held; /* nanoseconds for which the target waited for the tool */
};

/* If it fails, the command has not run and no file has changed. */
struct capture *capture_start(const struct capture_options *options, struct error *err);
/* Records until the target ends or the trace stops, then completes the file. */
int capture_run(struct capture *capture, struct capture_summary *summary, struct error *err);
/* Waits for a launched command to exit, and returns its status as a shell would. */
int capture_close(struct capture *capture);

#endif
