/* SPDX-License-Identifier: MIT */
/* The unit of work: some bytes of one stream, or its end, or a gap from the input. */
#ifndef DECODE_THREADS_JOB_H
#define DECODE_THREADS_JOB_H

#include "decode/demux.h"

/* Jobs that share a decoder, and so run one after another. */
struct chain {
	const struct engine *engine;
	void *decoder;
	u64 added, done;
};

struct job {
	const struct stream *stream; /* NULL for a gap */
	struct chain *chain;
	u64 turn; /* in the chain */
	bool ends_chain, ends_stream;

	u8 *data; /* with margins; NULL once decoded */
	size_t size;
	size_t quiet;  /* the first bytes, whose events are another job's */
	size_t offset; /* of @data in its piece */
	u64 epoch;
	s32 tid;
	struct time_span span;

	u64 position;
	VEC(struct lane_mark) marks;

	struct log log;
	struct cache *cache; /* that the log's blocks are in */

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

/* A job for the bytes of @piece from @start up to @end, next in @chain if that is not NULL. */
struct job *job_new(const struct piece *piece, size_t start, size_t end, struct chain *chain,
		    bool ordered);
void job_run(struct job *job, struct workspace *work);
/* Where in all the input's trace the byte at @offset of the job's piece was. */
u64 job_position(const struct job *job, size_t offset);
void job_free(struct job *job);

/* A copy of @data with the margins that engines need. */
u8 *piece_copy(const u8 *data, size_t size);
void piece_free(u8 *copy);

#endif
