/* SPDX-License-Identifier: MIT */
/*
 * Splits an input into jobs, and holds those that have been read but not yet consumed. The split
 * points depend only on the input, so any number of threads gives the same result.
 */
#ifndef DECODE_THREADS_PIPELINE_H
#define DECODE_THREADS_PIPELINE_H

#include "decode/sideband.h"
#include "decode/threads/pool.h"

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
	bool ended;
};

/* With a @sink, ranges are counted. Without one, they are logged in order. */
void pipeline_open(struct pipeline *pipeline, struct input *input,
		   const struct decode_options *options, const struct count_sink *sink);
/* Adds jobs until the pipeline holds @bytes, the sideband queue is full, or the input ends. */
int pipeline_fill(struct pipeline *pipeline, size_t bytes, struct error *err);
/* Frees a finished job. Each stream's jobs must be retired in order. */
void pipeline_retire(struct pipeline *pipeline, struct job *job);
void pipeline_close(struct pipeline *pipeline);

#endif
