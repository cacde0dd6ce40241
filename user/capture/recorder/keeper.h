/* SPDX-License-Identifier: MIT */
/*
 * Keeps the slowest calls, each in a capture of its own, while the recording goes on. The files are
 * named by rank and put in place whole, so they are usable however the tool ends.
 */
#ifndef CAPTURE_RECORDER_KEEPER_H
#define CAPTURE_RECORDER_KEEPER_H

#include "capture/recorder/triggers.h"
#include "capture/recorder/window.h"
#include "capture/timeline.h"

/* Set the first part, and leave the rest zero. */
struct keeper {
	const struct triggers *triggers;
	const char *path; /* NAME.ttr gives NAME.1.ttr for the slowest call, and so on */
	notice_fn *notice;
	struct window *window;
	/* Its file must hold only the records that the window does not take. */
	struct timeline *timeline;

	VEC(struct kept_call) calls; /* slowest first */
	unsigned int saved;	     /* how many of them have a file */
	VEC(struct traced_cpu) cpus;
	VEC(u64) delivered; /* by sink: the end of its latest segment */
};

/* @time is that of @hit on the capture's clock. Call it before the window gets trace after that. */
void keeper_add(struct keeper *keeper, const struct watch_hit *hit, u64 time);
/* A call that took no longer than this would not be kept. */
u64 keeper_floor(const struct keeper *keeper);
/* Call it with each record that the window has taken. */
void keeper_note(struct keeper *keeper, const struct record *record);
/* Saves the calls whose trace has arrived, or @all. A failure becomes the timeline's write error.
 */
void keeper_save(struct keeper *keeper, bool all);
/* Tells the user which call is in which file. @total is how many calls were over the limit. */
void keeper_list(const struct keeper *keeper, u64 total);
void keeper_free(struct keeper *keeper);

#endif
