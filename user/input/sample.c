// SPDX-License-Identifier: MIT
#include "input/sample.h"

#include "base/text.h"

bool sample_stream_add_event(struct sample_stream *stream, const char *name, size_t length)
{
	if (stream->events.count == SAMPLED_EVENTS_MAX)
		return false;
	vec_push(&stream->events,
		 text_clean(allocated(strndup(name, min(length, SAMPLED_NAME_MAX)))));
	return true;
}

bool sample_stream_put(const struct sample_stream *stream, const struct sample *sample)
{
	if (sample->event >= stream->events.count)
		return false;
	if (stream->sink)
		stream->sink(stream->context, sample);
	return true;
}

void sample_stream_free(struct sample_stream *stream)
{
	vec_for_each(name, &stream->events)
		free(*name);
	vec_free(&stream->events);
}
