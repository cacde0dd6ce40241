/* SPDX-License-Identifier: MIT */
/*
 * Cuts an input into jobs, and keeps those that have been read and not yet consumed. Where it
 * cuts depends on the input alone, which is why any number of threads gives the same result.
 */
#ifndef DECODE_THREADS_PIPELINE_H
#define DECODE_THREADS_PIPELINE_H

#include "decode/threads/pool.h"

struct pipeline {
	struct input *input;
	const struct decode_options *options;
	struct demux *demux;
	struct pool *pool;
	bool ordered;
	size_t round_bytes;

	VEC(struct chain *) chains; /* the open one of each stream */
	struct job *oldest, *newest;
	size_t bytes; /* that those jobs hold or stand for */
	bool ended;
};

/* With a @sink, ranges are counted. Without one they are logged. */
void pipeline_open(struct pipeline *pipeline, struct input *input,
		   const struct decode_options *options, const struct count_sink *sink);
/* Adds jobs until it holds @bytes, or the input ends. */
int pipeline_fill(struct pipeline *pipeline, size_t bytes, struct error *err);
/* Frees a job that is done. A stream's jobs go in order. */
void pipeline_retire(struct pipeline *pipeline, struct job *job);
void pipeline_close(struct pipeline *pipeline);

#endif
