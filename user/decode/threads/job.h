/* SPDX-License-Identifier: MIT */
/* A job is the unit of work: some bytes of one stream, the end of a stream, or an input gap. */
#ifndef DECODE_THREADS_JOB_H
#define DECODE_THREADS_JOB_H

#include "decode/demux.h"

/* A sequence of jobs that share a decoder, and so must run in order. */
struct chain {
	const struct engine *engine;
	void *decoder;
	u64 added, done;
};

struct job {
	const struct stream *stream; /* NULL for a gap */
	struct chain *chain;
	u64 turn; /* its index in the chain */
	bool ends_chain, ends_stream;

	u8 *data; /* with margins; NULL once decoded */
	size_t size;
	size_t quiet; /* leading bytes that only set up state; the previous job logs their events */
	size_t offset; /* the offset of @data in its piece */
	struct provenance from;

	u64 position;
	VEC(struct lane_mark) marks;

	struct log log;
	size_t log_bytes;    /* for the pool */
	struct cache *cache; /* the cache that holds the log's blocks */

	enum {
		JOB_WAITING,
		JOB_RUNNING,
		JOB_DONE
	} state;
	struct job *older, *newer, *next_waiting;
	struct job *next_of_stream; /* for the consumer's use */
};

struct chain *chain_new(const struct stream *stream);
void chain_free(struct chain *chain);

/* Makes a job for bytes @start to @end of @piece, and appends it to @chain unless that is NULL. */
struct job *job_new(const struct piece *piece, size_t start, size_t end, struct chain *chain,
		    bool ordered);
void job_run(struct job *job, struct workspace *work);
/* Converts @offset in the job's piece to a position in the input's whole trace. */
u64 job_position(const struct job *job, size_t offset);
void job_free(struct job *job);

#endif
