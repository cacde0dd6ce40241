// SPDX-License-Identifier: MIT
#include "output/listing/listing.h"

#include "analysis/replay.h"

struct listener {
	struct trace_output *out;
	void (*take)(void *context, const struct event *event);
	void *context;
};

static bool pass_on(void *context, const struct event *event)
{
	const struct listener *listener = context;
	struct trace_output *out = listener->out;

	out->decoded |= event->kind == EVENT_RANGE;
	out->timed |= event->kind == EVENT_TIMESTAMP;
	listener->take(listener->context, event);
	return !out->printer.failed;
}

int trace_output_run(struct trace_output *out,
		     void (*take)(void *context, const struct event *event), void *context,
		     struct error *err)
{
	return replay(out->input, out->options, out->losses, pass_on,
		      &(struct listener){ out, take, context }, err);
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
