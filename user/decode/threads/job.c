// SPDX-License-Identifier: MIT
#include "decode/threads/job.h"

#include "protocol/etm4/scanner.h"

struct chain *chain_new(const struct stream *stream)
{
	struct chain *chain = xnew(struct chain);

	chain->engine = stream->engine;
	chain->decoder = chain->engine->create(&stream->source);
	return chain;
}

void chain_free(struct chain *chain)
{
	chain->engine->destroy(chain->decoder);
	free(chain);
}

struct job *job_new(const struct piece *piece, size_t start, size_t end, struct chain *chain,
		    bool ordered)
{
	struct job *job = xnew(struct job);

	*job = (struct job){
		.stream = piece->stream,
		.chain = chain,
		.turn = chain ? chain->added++ : 0,
		.size = end - start,
		.offset = start,
		.from = piece->from,
		.position = piece->position,
		.log.ordered = ordered,
	};
	if (job->size)
		job->data = piece_copy(piece->data + start, job->size);
	if (job->size && ordered)
		vec_append(&job->marks, piece->marks, piece->mark_count);
	return job;
}

void job_run(struct job *job, struct workspace *work)
{
	const struct engine *engine = job->chain->engine;
	void *decoder = job->chain->decoder;

	work->log = &job->log;
	work->from = job->from;
	work->offset = job->offset;
	if (job->ends_stream) {
		engine->finish(decoder, work);
		return;
	}
	if (job->quiet) {
		engine->decode(decoder, work, job->data, job->quiet);
		log_clear(&job->log);
		work->offset = job->offset + job->quiet;
	}
	/* This is enough for most trace, and saves copying the paths as their list grows. */
	if (work->cache->paths)
		(void)vec_reserve(&job->log.paths, job->size / 3);
	engine->decode(decoder, work, job->data + job->quiet, job->size - job->quiet);
	log_finish(&job->log);
	piece_free(job->data);
	job->data = NULL;
}

u64 job_position(const struct job *job, size_t offset)
{
	size_t after = vec_partition(&job->marks, mark, mark->offset <= offset);
	const struct lane_mark *mark = after ? &job->marks.at[after - 1] : NULL;

	return job->position + (mark ? mark->position + offset - mark->offset : 0);
}

void job_free(struct job *job)
{
	if (job->ends_chain)
		chain_free(job->chain);
	piece_free(job->data);
	vec_free(&job->marks);
	log_clear(&job->log);
	free(job);
}
