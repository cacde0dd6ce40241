// SPDX-License-Identifier: MIT
/* Decodes an input to execution counts. */
#include "decode/decode.h"
#include "decode/threads/pipeline.h"

/* Queue enough work to keep the other threads busy while the reading thread runs a job itself. */
#define ROUNDS_PER_HELPER 6

static void take_log(const struct log *log, event_fn *take, void *context)
{
	vec_for_each(gap, &log->gaps)
		take(context, &(struct event){ EVENT_GAP, .gap = gap });
	take(context, &(struct event){ EVENT_CYCLES, .value = log->cycles });
}

int decode_counts(struct input *input, const struct decode_options *options, event_fn *take,
		  void *context, struct error *err)
{
	struct pipeline pipeline;
	size_t window;
	int ret;

	pipeline_open(&pipeline, input, options, false);
	window = (pool_threads(pipeline.pool) - 1) * ROUNDS_PER_HELPER * pipeline.round_bytes + 1;
	do {
		ret = pipeline_fill(&pipeline, window, err);
		for (const struct event *event; (event = sideband_take(&pipeline.sideband));)
			take(context, event);
		if (!ret && pipeline.oldest && pool_advance(pipeline.pool, pipeline.oldest)) {
			take_log(&pipeline.oldest->log, take, context);
			pipeline_retire(&pipeline, pipeline.oldest);
		}
	} while (!ret && (pipeline.oldest || !pipeline.ended));
	pipeline_close(&pipeline);
	return ret;
}
