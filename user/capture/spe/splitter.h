/* SPDX-License-Identifier: MIT */
/*
 * Cuts one CPU's SPE data into a capture's records, each of one thread. The context packet would
 * name the thread only for root and outside a PID namespace, so context switches are used instead.
 */
#ifndef CAPTURE_SPE_SPLITTER_H
#define CAPTURE_SPE_SPLITTER_H

#include "base/vec.h"
#include "format/record.h"

struct spe_run {
	u64 start;
	s32 pid, tid;
};

struct spe_splitter {
	/* The caller sets all but its thread and offset, and keeps its clock up to date. */
	struct ttr_spe fixed;
	void (*emit)(void *context, const struct record *record);
	void *context;

	VEC(struct spe_run) runs; /* those whose data may still come */
	u64 samples;
};

/* A thread runs from @run.start on. Its IDs are TTR_NONE if it is not known. */
void spe_splitter_switch(struct spe_splitter *splitter, struct spe_run run);
/* Takes whole SPE records from @offset in the CPU's data. All were written by @time. */
void spe_splitter_put(struct spe_splitter *splitter, const u8 *data, size_t size, u64 offset,
		      u64 time);
/* Says that all the data so far has been put. */
void spe_splitter_drained(struct spe_splitter *splitter);
void spe_splitter_free(struct spe_splitter *splitter);

#endif
