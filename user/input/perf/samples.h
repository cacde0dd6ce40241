/* SPDX-License-Identifier: MIT */
/* The samples of a perf.data, and the names of their events. */
#ifndef INPUT_PERF_SAMPLES_H
#define INPUT_PERF_SAMPLES_H

#include "input/perf/deferred.h"
#include "input/perf/unwind.h"

struct perf_sampled {
	char *name; /* or NULL */
	bool has_samples, has_user_frames;
	size_t most_branches; /* in one sample */
	u32 event;	      /* its index among the input's sampled events */
};

struct perf_samples {
	const struct perf_file *file;
	VEC(struct perf_sampled) events; /* parallel to the file's attributes */
	bool any, in_kernel, damaged;
	bool deep; /* a call chain has more frames than the kernel allows by default */
	/*
	 * Totals from the LOST records, and from the LOST_SAMPLES records that perf writes at the
	 * end.
	 */
	u64 lost_records, lost_samples;

	struct table members; /* of struct perf_event: those whose counts are read with samples */
	struct table totals;  /* their last counts */
	struct input *input;
	struct perf_unwinder unwinder;
	struct perf_deferred deferred;
	size_t given; /* of the samples that it has ready */
};

void perf_samples_init(struct perf_samples *samples, const struct perf_file *file);
void perf_samples_free(struct perf_samples *samples);

/* For the first pass. */
int perf_samples_survey(struct perf_samples *samples, const struct perf_records *records,
			const struct perf_record *record, struct error *err);
/* Adds an event whose samples are in AUX data. It is called @name if the file has none for it. */
void perf_samples_add_event(struct perf_samples *samples, const struct perf_event_attr *attr,
			    const char *name);
/* Read event names from FEATURE_EVENT_DESC or simpleperf's META_INFO, up to any damage. */
void perf_samples_describe(struct perf_samples *samples, const u8 *feature, size_t size);
void perf_samples_describe_simpleperf(struct perf_samples *samples, const u8 *feature, size_t size);
/* After that pass, tells the input the events that have samples. */
int perf_samples_announce(struct perf_samples *samples, struct input *input, const char *arch,
			  struct error *err);

/* For the second pass, with each record. */
int perf_samples_give(struct perf_samples *samples, const struct perf_record *record,
		      struct error *err);
/* After its last record. */
void perf_samples_finish(struct perf_samples *samples);
/* Takes the next sample that is ready, which is valid until the next call. False if none is. */
bool perf_samples_next(struct perf_samples *samples, struct sample *sample);

#endif
