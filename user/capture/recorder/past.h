/* SPDX-License-Identifier: MIT */
/*
 * Summarizes the records that have left the flight recorder's window: the trace units, threads and
 * mappings as they were at its start. Its size depends on their number, not on elapsed time.
 */
#ifndef CAPTURE_RECORDER_PAST_H
#define CAPTURE_RECORDER_PAST_H

#include "capture/spool.h"
#include "image/machine.h"

struct past {
	/* The last SOURCE, SWITCH, CLOCK or GAP of each kind. */
	struct table latest;
	struct machine *machine;
	VEC(struct record *) uncertain; /* the latest, since a segment that remains may span them */
	/* The last EXEC record. */
	s32 exec_pid;
	u64 exec_time;
};

void past_init(struct past *past);
void past_add(struct past *past, const struct record *record);
/* Writes the records needed to decode trace from @time on. Returns how many are gaps. */
unsigned int past_write(const struct past *past, struct spool *spool, u64 time);
void past_free(struct past *past);

#endif
