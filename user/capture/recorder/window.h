/* SPDX-License-Identifier: MIT */
/* The last records of a capture, in the file's order, and what they need of the earlier ones. */
#ifndef CAPTURE_RECORDER_WINDOW_H
#define CAPTURE_RECORDER_WINDOW_H

#include "capture/recorder/past.h"

struct window {
	u64 size;
	STAILQ_HEAD(, kept_record) records;
	u64 trace_bytes, other_bytes;
	u64 overwritten; /* bytes of trace */
	struct past past;

	u64 trigger_time; /* zero until there is one */
	bool runs_on;
	u64 late_bytes; /* of segments that began after it */
};

/* @size is of trace. Other records may take a quarter as much, or 1 MiB if that is more. */
void window_init(struct window *window, u64 size);
/* False for a record that does not age, and so can be written at once. */
bool window_put(struct window *window, const struct record *record);
/*
 * Keeps what follows @time from pushing out what led up to it. If the trace @runs_on, the segment
 * with the trigger may be mostly later trace, so the window grows to hold it.
 */
void window_trigger(struct window *window, u64 time, bool runs_on);
/* Cuts it to its size, for the last time. */
void window_trim(struct window *window);

struct window_losses {
	u64 gaps, bytes;
};

struct window_losses window_write(struct window *window, struct spool *spool);
void window_free(struct window *window);

#endif
