// SPDX-License-Identifier: MIT
/* Decodes an input to execution counts. */
#include "decode/decode.h"
#include "decode/threads/pipeline.h"

/* Queue enough work to keep the other threads busy while the reading thread runs a job itself. */
#define ROUNDS_PER_HELPER 6

int decode_counts(struct input *input, const struct decode_options *options,
		  const struct count_sink *sink, gap_fn *on_gap, void *gap_context, u64 *cycles,
		  struct error *err)
{
	struct pipeline pipeline;
	struct job *job;
	size_t window;
	int ret;

	pipeline_open(&pipeline, input, options, sink);
	window = (pool_threads(pipeline.pool) - 1) * ROUNDS_PER_HELPER * pipeline.round_bytes + 1;
	while (!(ret = pipeline_fill(&pipeline, window, err)) && (job = pipeline.oldest)) {
		if (!pool_advance(pipeline.pool, job))
			continue;
		vec_for_each(gap, &job->log.gaps)
			on_gap(gap_context, gap);
		*cycles += job->log.cycles;
		pipeline_retire(&pipeline, job);
	}
	pipeline_close(&pipeline);
	return ret;
}
