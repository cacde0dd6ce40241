// SPDX-License-Identifier: MIT
#include "input/perf/samples.h"

#include "base/perf_events.h"

/* Dropped on purpose, by a filter. */
#define MISC_LOST_SAMPLES_BPF BIT(15)

static struct perf_sampled *event_at(struct perf_samples *samples, size_t index)
{
	while (samples->events.count <= index)
		vec_push(&samples->events, (struct perf_sampled){ 0 });
	return &samples->events.at[index];
}

void perf_samples_survey(struct perf_samples *samples, const struct perf_file *file,
			 const struct perf_record *record)
{
	const struct perf_event_attr *attr;
	struct perf_sample sample;

	if (record->type == PERF_RECORD_LOST)
		samples->lost_records += perf_record_as(record, struct perf_lost).count;
	if (record->type == PERF_RECORD_LOST_SAMPLES && !(record->misc & MISC_LOST_SAMPLES_BPF))
		samples->lost_samples += perf_record_as(record, u64);
	attr = perf_record_sample(file, record, &sample);
	if (!attr) {
		samples->damaged |= record->type == PERF_RECORD_SAMPLE && file->attrs.count &&
				    file->attrs.at->sample_type & PERF_SAMPLE_IP;
		return;
	}
	event_at(samples, attr - file->attrs.at)->has_samples = samples->any = true;
	samples->in_kernel |= perf_record_mode(record) == PERF_RECORD_MISC_KERNEL;
}

/* Two counts, and then for each event its attribute, two counts, its name and its IDs. */
void perf_samples_describe(struct perf_samples *samples, const u8 *feature, size_t size)
{
	const size_t counts = 2 * sizeof(u32);
	u64 at = counts;

	for (u32 i = 0; size >= counts && i < min(load_le32(feature), SAMPLED_EVENTS_MAX); i++) {
		u64 name = at + load_le32(feature + sizeof(u32)) + counts, length;

		if (name > size)
			return;
		length = load_le32(feature + name - sizeof(u32));
		if (length > size - name)
			return;
		free(event_at(samples, i)->name);
		event_at(samples, i)->name =
			allocated(strndup((const char *)feature + name, length));
		at = name + length + load_le32(feature + name - counts) * sizeof(u64);
	}
}

/* simpleperf names no events in that way, nor does a perf that was killed. */
static char *name_of(const struct perf_event_attr *attr)
{
	const char *mode = attr->exclude_kernel ? ":u" : attr->exclude_user ? ":k" : "";
	struct generic_event generic;

	for (size_t i = 0; generic_event_at(i, &generic); i++)
		if (generic.type == attr->type && generic.config == attr->config)
			return xasprintf("%s%s", generic.name, mode);
	return xasprintf("type%u/config=%#" PRIx64 "/%s", attr->type, (u64)attr->config,
			 mode + !!*mode);
}

int perf_samples_announce(struct perf_samples *samples, const struct perf_file *file,
			  struct sample_stream *stream, struct error *err)
{
	vec_for_each(event, &samples->events) {
		if (!event->has_samples)
			continue;
		event->name = event->name ?: name_of(&file->attrs.at[event - samples->events.at]);
		event->event = stream->events.count;
		if (!sample_stream_add_event(stream, event->name, strlen(event->name)))
			return fail_limit(err, SAMPLED_EVENTS_MAX, "sampled events");
	}
	return 0;
}

void perf_samples_give(const struct perf_samples *samples, const struct perf_file *file,
		       const struct perf_record *record, const struct sample_stream *stream)
{
	/* A guest's addresses mean nothing in the host's thread that runs it. */
	bool guest = perf_record_is_guest(record);
	u64 callers[PERF_CALLERS_MAX];
	struct perf_sample from;
	const struct perf_event_attr *attr = perf_record_sample(file, record, &from);
	size_t index = attr ? (size_t)(attr - file->attrs.at) : SIZE_MAX;

	if (index >= samples->events.count || !samples->events.at[index].has_samples)
		return;
	sample_stream_put(stream,
			  &(struct sample){
				  .event = samples->events.at[index].event,
				  .cpu = from.cpu,
				  .pid = guest ? NO_TID : from.pid,
				  .tid = guest ? NO_TID : from.tid,
				  .kernel = perf_record_mode(record) == PERF_RECORD_MISC_KERNEL,
				  .time = from.time,
				  .address = from.address,
				  .period = from.period,
				  .callers = callers,
				  .caller_count = perf_sample_callers(&from, callers),
			  });
}

void perf_samples_free(struct perf_samples *samples)
{
	vec_for_each(event, &samples->events)
		free(event->name);
	vec_free(&samples->events);
}
