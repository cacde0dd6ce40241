// SPDX-License-Identifier: MIT
#include "output/trace.h"

#include "decode/decode.h"

int trace_output_run(struct trace_output *out,
		     void (*take)(void *context, const struct event *event), void *context,
		     struct error *err)
{
	struct decoder *decoder = decoder_open(out->input, out->options);
	const struct event *event;
	int ret = 0;

	while (!out->printer.failed && (ret = decoder_next(decoder, &event, err)) > 0) {
		out->decoded |= event->kind == EVENT_RANGE;
		out->timed |= event->kind == EVENT_TIMESTAMP;
		if (unlikely(event->kind == EVENT_GAP))
			losses_add(out->losses, event->gap);
		take(context, event);
	}
	decoder_close(decoder);
	return min(ret, 0);
}

bool trace_output_wants(struct trace_output *out, const struct track *track,
			const struct code *code, u64 address)
{
	bool passes = filter_passes_track(out->filter, track, &out->input->clock) &&
		      filter_passes_label(out->filter, labels_find(&out->labels, code, address));

	out->passed |= passes;
	return passes;
}

static char *put_time(char *at, const struct trace_clock *clock, const struct track *track)
{
	u64 time = trace_time(clock, track->time);

	if (track->time_quality == TIME_INTERPOLATED)
		*at++ = '~';
	if (!clock->known)
		return put_decimal(at, time);
	at = put_decimal(at, time / NS_PER_SECOND);
	*at++ = '.';
	at = put_decimal(at, time % NS_PER_SECOND / DECIMAL_GROUP);
	return put_eight_digits(at, time % DECIMAL_GROUP);
}

static inline char *put_column(char *at, bool known, u64 value)
{
	*at++ = ' ';
	if (known)
		return put_decimal(at, value);
	*at++ = '-';
	return at;
}

char *put_track(const struct trace_output *out, char *at, const struct track *track)
{
	if (track->time_quality == TIME_UNKNOWN) {
		at = put_column(at, false, 0);
	} else {
		*at++ = ' ';
		at = put_time(at, &out->input->clock, track);
	}
	at = put_column(at, track->cycles, track->cycles);
	at = put_column(at, track->source->cpu != NO_CPU, track->source->cpu);
	return put_column(at, track->runner.tid != NO_TID, (u32)track->runner.tid);
}

char *put_label(struct trace_output *out, char *at, const struct code *code, u64 address)
{
	const struct label *label = labels_find(&out->labels, code, address);

	if (!label->name)
		return stpcpy(at, " [unknown]");
	*at++ = ' ';
	at = put_text(&out->printer, at, label->name, label->length);
	return put_hex(stpcpy(at, "+0x"), address - label->base);
}
