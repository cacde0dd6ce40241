/* SPDX-License-Identifier: MIT */
/* The threads that run jobs. The calling thread also runs jobs while it waits for one. */
#ifndef DECODE_THREADS_POOL_H
#define DECODE_THREADS_POOL_H

#include "base/task.h"
#include "decode/decode.h"
#include "decode/threads/job.h"

/* If @ordered, the jobs' logs refer to blocks, and are kept until pool_release(). */
struct pool *pool_new(struct machine *machine, const struct decode_options *options, bool ordered);
unsigned int pool_threads(const struct pool *pool);
/* Its tasks are run before any job. It is NULL if there is only one thread. */
struct executor *pool_executor(struct pool *pool);
void pool_submit(struct pool *pool, struct job *job);
/* Says that there will be no more jobs. */
void pool_complete(struct pool *pool);
/* Runs @job or another job, or sleeps until one finishes. Returns true if @job is done. */
bool pool_advance(struct pool *pool, struct job *job);
/* Tells the pool that the caller has finished with a job's log. */
void pool_release(struct pool *pool, struct job *job);
/* Stops the threads without running the waiting jobs, and sends the remaining counts. */
void pool_stop(struct pool *pool);
void pool_free(struct pool *pool);

#endif
