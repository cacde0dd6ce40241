/* SPDX-License-Identifier: MIT */
/*
 * What the records that have left a window still mean for those in it: the trace units, threads
 * and mappings as they stood at its start. It grows with those, and not with time.
 */
#ifndef CAPTURE_RECORDER_PAST_H
#define CAPTURE_RECORDER_PAST_H

#include "base/table.h"
#include "capture/spool.h"

struct past {
	struct table latest;		      /* the last record about each subject */
	VEC(struct past_process *) processes; /* by ID */
	u64 exits;
};

void past_init(struct past *past);
void past_add(struct past *past, const struct record *record);
/* Writes the records that trace from @time on needs. Returns how many are gaps. */
unsigned int past_write(const struct past *past, struct spool *spool, u64 time);
void past_free(struct past *past);

#endif
