/* SPDX-License-Identifier: MIT */
/*
 * Splits an input into jobs, and holds those that have been read but not yet consumed. The split
 * points depend only on the input, so any number of threads gives the same result.
 */
#ifndef DECODE_THREADS_PIPELINE_H
#define DECODE_THREADS_PIPELINE_H

#include "decode/sideband.h"
#include "decode/threads/pool.h"

#define SIDEBAND_BYTES_MAX (4 * MIB)

struct pipeline {
	struct input *input;
	const struct decode_options *options;
	struct demux *demux;
	struct pool *pool;
	bool ordered;
	size_t round_bytes;

	VEC(struct chain *) chains; /* each stream's current chain */
	struct job *oldest, *newest;
	size_t bytes; /* the total weight() of those jobs */
	struct sideband_queue sideband;
	bool has_timestamps; /* some stream so far has them */
	bool ended;
};

/* If @ordered, the jobs log all their events. */
void pipeline_open(struct pipeline *pipeline, struct input *input,
		   const struct decode_options *options, bool ordered);
/* Adds jobs until the pipeline holds @bytes, the sideband queue is full, or the input ends. */
int pipeline_fill(struct pipeline *pipeline, size_t bytes, struct error *err);

/* If so, reading pauses until a sample or switch is taken, even if that one is then early. */
static inline bool pipeline_sideband_is_full(const struct pipeline *pipeline)
{
	return pipeline->sideband.bytes > (pipeline->input->has_trace ? SIDEBAND_BYTES_MAX : 0);
}

/* Frees a finished job. Each stream's jobs must be retired in order. */
void pipeline_retire(struct pipeline *pipeline, struct job *job);
void pipeline_close(struct pipeline *pipeline);

#endif
