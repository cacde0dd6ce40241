// SPDX-License-Identifier: MIT
#include "decode/threads/pipeline.h"

#include "input/format.h"

/* A piece smaller than a round divided by this is not worth a new decoder. */
#define SMALLEST_CUT_SHARE 16

void pipeline_open(struct pipeline *pipeline, struct input *input,
		   const struct decode_options *options, bool ordered)
{
	size_t round_bytes = options->round_bytes ?: INPUT_CHUNK_SIZE;

	*pipeline = (struct pipeline){
		.input = input,
		.options = options,
		.demux = demux_new(input, round_bytes),
		.pool = pool_new(input->machine, options, ordered),
		.ordered = ordered,
		.round_bytes = round_bytes,
	};
	input->executor = pool_executor(pipeline->pool);
}

static size_t weight(const struct job *job)
{
	return job->size + sizeof(*job) + job->marks.count * sizeof(*job->marks.at);
}

static void add(struct pipeline *pipeline, struct job *job)
{
	job->older = pipeline->newest;
	*(job->older ? &job->older->newer : &pipeline->oldest) = job;
	pipeline->newest = job;
	pipeline->bytes += weight(job);
	if (job->chain)
		pool_submit(pipeline->pool, job);
}

static void add_gap(struct pipeline *pipeline, const struct piece *piece)
{
	struct job *job = job_new(piece, 0, 0, NULL, pipeline->ordered);

	log_gap(&job->log, &piece->gap);
	job->state = JOB_DONE;
	add(pipeline, job);
}

/* Ends the stream's current chain with a job for the first @end bytes of @piece. */
static void end_chain(struct pipeline *pipeline, const struct piece *piece, size_t end)
{
	struct chain **chain = vec_grow_to(&pipeline->chains, piece->stream->index);
	struct job *job = job_new(piece, 0, end, *chain, pipeline->ordered);

	job->ends_chain = true;
	job->ends_stream = piece->kind == PIECE_END;
	*chain = NULL;
	add(pipeline, job);
}

static void add_bytes(struct pipeline *pipeline, const struct piece *piece)
{
	const struct stream *stream = piece->stream;
	struct chain **chain = vec_grow_to(&pipeline->chains, stream->index);
	struct cut cut = { 0 };
	struct job *job;

	pipeline->has_timestamps |= source_has_timestamps(&stream->source);
	if (*chain && piece->size >= pipeline->round_bytes / SMALLEST_CUT_SHARE &&
	    stream->engine->find_cut &&
	    stream->engine->find_cut(&stream->source, piece->data, piece->size, &cut))
		end_chain(pipeline, piece, cut.handover);
	if (!*chain)
		*chain = chain_new(stream);
	job = job_new(piece, cut.sync, piece->size, *chain, pipeline->ordered);
	job->quiet = cut.handover - cut.sync;
	add(pipeline, job);
}

static void end_input(struct pipeline *pipeline)
{
	pipeline->ended = true;
	pool_complete(pipeline->pool);
}

int pipeline_fill(struct pipeline *pipeline, size_t bytes, struct error *err)
{
	struct piece piece;

	while (pipeline->bytes < bytes && !pipeline->ended &&
	       !pipeline_sideband_is_full(pipeline)) {
		int ret = demux_next(pipeline->demux, &piece, err);

		if (ret < 0)
			return ret;
		if (ret && pipeline->options->tap &&
		    (piece.kind == PIECE_BYTES || piece.kind == PIECE_END))
			pipeline->options->tap(pipeline->options->tap_context, &piece);
		if (!ret)
			end_input(pipeline);
		else if (piece.kind == PIECE_GAP)
			add_gap(pipeline, &piece);
		else if (piece.kind == PIECE_END)
			end_chain(pipeline, &piece, 0);
		else if (piece.kind == PIECE_BYTES)
			add_bytes(pipeline, &piece);
		else if (pipeline->options->sideband)
			sideband_add(&pipeline->sideband, piece.item, piece.position);
		if (pipeline->options->progress)
			pipeline->options->progress(pipeline->input->done, pipeline->input->total);
	}
	return 0;
}

void pipeline_retire(struct pipeline *pipeline, struct job *job)
{
	*(job->older ? &job->older->newer : &pipeline->oldest) = job->newer;
	*(job->newer ? &job->newer->older : &pipeline->newest) = job->older;
	pipeline->bytes -= weight(job);
	pool_release(pipeline->pool, job);
	job_free(job);
}

void pipeline_close(struct pipeline *pipeline)
{
	pool_stop(pipeline->pool);
	pipeline->input->executor = NULL;
	while (pipeline->oldest)
		pipeline_retire(pipeline, pipeline->oldest);
	vec_for_each(chain, &pipeline->chains)
		if (*chain)
			chain_free(*chain);
	vec_free(&pipeline->chains);
	while (sideband_take(&pipeline->sideband))
		continue;
	pool_free(pipeline->pool);
	demux_free(pipeline->demux);
	if (pipeline->options->progress)
		pipeline->options->progress(0, 0);
}
