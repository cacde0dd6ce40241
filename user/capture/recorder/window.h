/* SPDX-License-Identifier: MIT */
/* The flight recorder's window: the newest records in file order, and a summary of older ones. */
#ifndef CAPTURE_RECORDER_WINDOW_H
#define CAPTURE_RECORDER_WINDOW_H

#include "capture/recorder/past.h"

/* What the window holds beyond its size: the records that end after @time. */
struct window_pin {
	u64 time; /* zero if there is none */
	u64 trace_bytes, other_bytes;
	u64 late_bytes; /* of that trace, in segments that also began after @time */
};

struct window {
	u64 size;
	STAILQ_HEAD(, kept_record) records;
	u64 trace_bytes, other_bytes;
	u64 overwritten; /* bytes of trace */
	struct past past;

	u64 trigger_time; /* zero until there is one */
	bool runs_on;
	u64 late_bytes; /* trace in segments that began after the trigger */
	struct window_pin pin;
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
/*
 * Keeps what led up to @time while the recording goes on, so the window grows until the pin is
 * moved to a later time, or to zero.
 */
void window_pin(struct window *window, u64 time);
/* Trims the window to its size. Call it before window_write() and window_write_pinned(). */
void window_trim(struct window *window);

struct window_losses {
	u64 gaps, bytes;
};

struct window_losses window_write(struct window *window, struct spool *spool);
/* Writes a copy that ends with the segments that span the pin, and sets *@end to their end. */
struct window_losses window_write_pinned(const struct window *window, struct spool *spool,
					 u64 *end);
void window_free(struct window *window);

#endif
