/* SPDX-License-Identifier: MIT */
/* The flight recorder's window: the newest records in file order, and a summary of older ones. */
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
	u64 late_bytes; /* trace in segments that began after the trigger */
};

/* @size limits the trace. Other records may take a quarter as much, or 1 MiB if that is more. */
void window_init(struct window *window, u64 size);
/* Returns false for a record that is never evicted, which the caller should write at once. */
bool window_put(struct window *window, const struct record *record);
/*
 * Stops trace after @time from evicting the trace that led up to the trigger. If tracing @runs_on,
 * the trigger's segment may be mostly later trace, so the window grows to hold it.
 */
void window_trigger(struct window *window, u64 time, bool runs_on);
/* Trims the window to its size. Call it once, before window_write(). */
void window_trim(struct window *window);

struct window_losses {
	u64 gaps, bytes;
};

struct window_losses window_write(struct window *window, struct spool *spool);
void window_free(struct window *window);

#endif
