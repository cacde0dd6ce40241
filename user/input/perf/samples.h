/* SPDX-License-Identifier: MIT */
/* The samples of a perf.data, and the names of their events. */
#ifndef INPUT_PERF_SAMPLES_H
#define INPUT_PERF_SAMPLES_H

#include "input/perf/records.h"

/* All zeros to begin with. */
struct perf_samples {
	VEC(struct perf_sampled {
		char *name; /* or NULL */
		bool has_samples;
		u32 event; /* in the input's stream */
	})
	events; /* as the file's attributes are */
	bool any, in_kernel, damaged;
	/* As the rings told it, and as perf sums it up at the end. */
	u64 lost_records, lost_samples;
};

/* For the first pass. */
void perf_samples_survey(struct perf_samples *samples, const struct perf_file *file,
			 const struct perf_record *record);
/* Takes the names from FEATURE_EVENT_DESC, as far as that is sound. */
void perf_samples_describe(struct perf_samples *samples, const u8 *feature, size_t size);
/* After that pass, tells @stream the events that have samples. */
int perf_samples_announce(struct perf_samples *samples, const struct perf_file *file,
			  struct sample_stream *stream, struct error *err);

/* Does nothing unless @record is a sample. */
void perf_samples_give(const struct perf_samples *samples, const struct perf_file *file,
		       const struct perf_record *record, const struct sample_stream *stream);
void perf_samples_free(struct perf_samples *samples);

#endif
