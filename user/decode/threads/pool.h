/* SPDX-License-Identifier: MIT */
/* The threads that run jobs. The caller's own is one of them, while it waits. */
#ifndef DECODE_THREADS_POOL_H
#define DECODE_THREADS_POOL_H

#include "decode/options.h"
#include "decode/threads/job.h"

/* With a @sink, ranges are counted and go there, from one thread at a time. */
struct pool *pool_new(struct machine *machine, const struct decode_options *options,
		      const struct count_sink *sink);
unsigned int pool_threads(const struct pool *pool);
void pool_submit(struct pool *pool, struct job *job);
/* Runs @job, or another, or sleeps while one runs. True if @job is done. */
bool pool_advance(struct pool *pool, struct job *job);
/* The caller has finished with a job's log. */
void pool_release(struct pool *pool, struct job *job);
/* Stops the threads, leaving any waiting jobs, and sends the last counts. */
void pool_stop(struct pool *pool);
void pool_free(struct pool *pool);

#endif
