/* SPDX-License-Identifier: MIT */
/* Tells which hit of a probe fired the trigger, in a thread that was left running afterwards. */
#ifndef ANALYSIS_STACKS_FIRING_H
#define ANALYSIS_STACKS_FIRING_H

#include "decode/event.h"

/* The best hit so far. A zeroed structure has none. */
struct firing {
	bool found;
	bool certain; /* its timestamp, or the trace of its handler, identifies it */
	u64 length;

	/* These are for an entry. */
	bool is_latest; /* there has been no hit since */
	bool is_quiet;	/* its handler is in the trace, and has not been seen to fire */
	bool has_fired; /* it has been seen to */
	u64 close_hits; /* how many were within the clock's error of the trigger */
};

/*
 * Takes a hit that @track has just reached, in a call that has lasted for @length, in any unit.
 * Returns whether it is now the best.
 */
bool firing_consider(struct firing *firing, const struct input *input, const struct track *track,
		     u64 length);
/* Takes the name of a kernel function that the thread has just called. */
void firing_note_call(struct firing *firing, const char *name);

#endif
