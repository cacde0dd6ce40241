// SPDX-License-Identifier: MIT
#include "input/capture/samples.h"

enum capture_result capture_event_read(struct input *input, const struct record *record)
{
	return sample_stream_add_event(&input->samples, record->tail, record->tail_size) ?
		       CAPTURE_OK :
		       CAPTURE_DAMAGED;
}

enum capture_result capture_sample_read(struct input *input, const struct record *record)
{
	struct ttr_sample fixed = record_fixed(record, struct ttr_sample);
	u64 callers[SAMPLE_CALLERS_MAX];
	struct sample sample = {
		.event = fixed.event,
		.cpu = fixed.cpu,
		.pid = fixed.pid,
		.tid = fixed.tid,
		.kernel = fixed.flags & TTR_SAMPLE_KERNEL,
		.time = record->time,
		.address = fixed.address,
		.period = fixed.period,
		.callers = callers,
		.caller_count = min(record->tail_size / sizeof(u64), ARRAY_SIZE(callers)),
		.link = fixed.link,
	};

	/* The tail need not be aligned. */
	memcpy(callers, record->tail, sample.caller_count * sizeof(u64));
	return sample_stream_put(&input->samples, &sample) ? CAPTURE_OK : CAPTURE_DAMAGED;
}
