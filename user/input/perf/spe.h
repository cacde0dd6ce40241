/* SPDX-License-Identifier: MIT */
/*
 * Turns a perf.data's SPE records into samples. Each is given at its place among the file's own
 * records, so that it meets the mappings and the thread of its time. That place is by its
 * timestamp, or else after the AUX record that covers it. Between two of the file's records the
 * samples come one ring after another.
 */
#ifndef INPUT_PERF_SPE_H
#define INPUT_PERF_SPE_H

#include "input/perf/survey.h"
#include "input/spe.h"

/* A zeroed structure has no samples. */
struct perf_spe {
	const struct perf_survey *survey;
	struct input *input;
	struct sample blank; /* what all the samples have in common */
	bool timed, ended;
	struct table rings;
	VEC(struct spe_ring *) due; /* a heap of the rings whose next record has a place */
	VEC(struct gap) gaps;	    /* to be given */
	u64 unattributed;
	struct spe_ring
		*current; /* the ring of the last sample, which is not in the heap; or NULL */
	struct {
		u64 epoch;
		s32 pid, tid;
	} last_thread; /* that was looked up. Its epoch is one more than the machine's */
};

/* Call this after the survey's samples have been announced. */
int perf_spe_open(struct perf_spe *spe, const struct perf_survey *survey, struct input *input,
		  struct error *err);
void perf_spe_free(struct perf_spe *spe);

/*
 * Gives a gap, or a sample from before @time, which is NO_TIME after the file's last record.
 * Returns 1 with an item, 0 if there is none, or -1.
 */
int perf_spe_next(struct perf_spe *spe, u64 time, struct input_item *item, struct error *err);
/* Takes each record, once nothing comes before it. */
void perf_spe_apply(struct perf_spe *spe, const struct perf_record *record);

#endif
