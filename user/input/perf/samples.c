// SPDX-License-Identifier: MIT
#include "input/perf/samples.h"

#include "base/text.h"
#include "perf/branch_stack.h"
#include "perf/generic_events.h"

/* Dropped on purpose, by a filter. */
#define MISC_LOST_SAMPLES_BPF BIT(15)
#define HELD_MAX (256 * MIB)

struct total {
	u64 id;
	s64 tid;
	u64 value;
};

void perf_samples_init(struct perf_samples *samples, const struct perf_file *file)
{
	*samples = (struct perf_samples){ .file = file,
					  .members = TABLE(struct perf_event, id),
					  .totals = TABLE(struct total, tid) };
}

void perf_samples_free(struct perf_samples *samples)
{
	vec_for_each(event, &samples->events)
		free(event->name);
	vec_free(&samples->events);
	table_clear(&samples->members);
	table_clear(&samples->totals);
	perf_unwinder_free(&samples->unwinder);
	perf_deferred_free(&samples->deferred);
}

static struct perf_sampled *event_at(struct perf_samples *samples, size_t index)
{
	return vec_grow_to(&samples->events, index);
}

static struct perf_sampled *survey_event(struct perf_samples *samples,
					 const struct perf_event_attr *attr, bool has_user_frames)
{
	struct perf_sampled *event = event_at(samples, attr - samples->file->attrs.at);

	event->has_samples = samples->any = true;
	event->has_user_frames |= has_user_frames;
	return event;
}

static void survey_sample(struct perf_samples *samples, const struct perf_records *records,
			  const struct perf_event_attr *leader, const struct perf_sample *sample)
{
	bool has_user_frames = perf_sample_has_user_frames(sample);
	struct perf_sampled *event;

	samples->damaged |= sample->cut_short;
	/* Beside its frames, a chain has a marker for the kernel's and one for user space's. */
	samples->deep |= sample->chain_length > PERF_MAX_STACK_DEPTH + 2;
	event = survey_event(samples, leader, has_user_frames);
	event->most_branches = max(event->most_branches, sample->branch_count);
	for (size_t i = 0; i < sample->count_number; i++) {
		struct perf_count count = perf_sample_count(leader, sample, i);
		const struct perf_event_attr *attr = perf_records_attr(records, count.id);

		samples->damaged |= !attr;
		if (!attr || !count.value)
			continue;
		((struct perf_event *)table_get(&samples->members, &count.id))->attr =
			attr - samples->file->attrs.at;
		survey_event(samples, attr, has_user_frames);
	}
}

int perf_samples_survey(struct perf_samples *samples, const struct perf_records *records,
			const struct perf_record *record, struct error *err)
{
	const struct perf_event_attr *attr = record->attr ?: samples->file->attrs.at;
	struct perf_sample sample;

	if (record->type == PERF_RECORD_LOST)
		samples->lost_records += perf_record_as(record, struct perf_lost).count;
	if (record->type == PERF_RECORD_LOST_SAMPLES && !(record->misc & MISC_LOST_SAMPLES_BPF))
		samples->lost_samples += perf_record_as(record, u64);
	if (!perf_record_sample(record, &sample)) {
		samples->damaged |= record->type == PERF_RECORD_SAMPLE && attr &&
				    attr->sample_type & PERF_SAMPLE_IP;
		return 0;
	}
	survey_sample(samples, records, attr, &sample);
	samples->in_kernel |= perf_record_mode(record) == PERF_RECORD_MISC_KERNEL;
	return samples->members.entries.count > EVENT_IDS_MAX ?
		       fail_limit(err, EVENT_IDS_MAX, "event IDs") :
		       0;
}

void perf_samples_add_event(struct perf_samples *samples, const struct perf_event_attr *attr,
			    const char *name)
{
	struct perf_sampled *event = event_at(samples, attr - samples->file->attrs.at);

	event->has_samples = true;
	event->name = event->name ?: xstrdup(name);
	samples->in_kernel |= !attr->exclude_kernel;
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

static const char *mode_of(const struct perf_event_attr *attr)
{
	return attr->exclude_kernel ? ":u" : attr->exclude_user ? ":k" : "";
}

static bool find_generic(const struct perf_event_attr *attr, struct generic_event *generic)
{
	for (size_t i = 0; generic_event_at(i, generic); i++)
		if (generic->type == attr->type && generic->config == attr->config)
			return true;
	return false;
}

/* NAME,TYPE,CONFIG. A generic event keeps the name that it has in every other input. */
static void describe_type(struct perf_samples *samples, char *line)
{
	const char *name = strsep(&line, ","), *type = strsep(&line, ",");
	struct generic_event generic;
	u64 type_number, config;

	if (!line || !text_to_number(type, &type_number) || !text_to_number(line, &config))
		return;
	vec_for_each(attr, &samples->file->attrs) {
		struct perf_sampled *event = event_at(samples, attr - samples->file->attrs.at);

		if (attr->type == type_number && attr->config == config && !event->name &&
		    !find_generic(attr, &generic))
			event->name = xasprintf("%.*s%s", SAMPLED_NAME_MAX, name, mode_of(attr));
	}
}

/* Keys and values are strings in turn. One value has a line for each type of event. */
void perf_samples_describe_simpleperf(struct perf_samples *samples, const u8 *feature, size_t size)
{
	static const char key[] = "event_type_info";
	const char *found = memmem(feature, size, key, sizeof(key));
	char *text, *rest;

	if (!found)
		return;
	found += sizeof(key);
	text = rest = allocated(strndup(found, (const char *)feature + size - found));
	for (size_t i = 0; rest && i < SAMPLED_EVENTS_MAX; i++)
		describe_type(samples, strsep(&rest, "\n"));
	free(text);
}

/* Builds a name from the attribute, because a recorder that was killed writes no event names. */
static char *name_of(const struct perf_event_attr *attr)
{
	const char *mode = mode_of(attr);
	struct generic_event generic;

	if (find_generic(attr, &generic))
		return xasprintf("%s%s", generic.name, mode);
	return xasprintf("type%u/config=%#" PRIx64 "/%s", attr->type, (u64)attr->config,
			 mode + !!*mode);
}

/* simpleperf unwinds the stacks that it copies, and may leave the attribute unchanged. */
static bool needs_unwinding(const struct perf_event_attr *attr, const struct perf_sampled *event)
{
	return attr->sample_type & PERF_SAMPLE_STACK_USER && attr->exclude_callchain_user &&
	       !event->has_user_frames;
}

int perf_samples_announce(struct perf_samples *samples, struct input *input, const char *arch,
			  struct error *err)
{
	sampled_names *names = &input->sampled_events;
	struct error why;

	samples->input = input;
	/* The file does not say how far the limit was raised. */
	input->chain_limit = samples->deep ? UINT64_MAX : 0;
	perf_deferred_init(&samples->deferred);
	vec_for_each(event, &samples->events) {
		const struct perf_event_attr *attr;

		if (!event->has_samples)
			continue;
		attr = &samples->file->attrs.at[event - samples->events.at];
		event->name = event->name ?: name_of(attr);
		event->event = names->count;
		if (!sampled_names_add(names, event->name, strlen(event->name)))
			return fail_limit(err, SAMPLED_EVENTS_MAX, "sampled events");
		if (needs_unwinding(attr, event) &&
		    perf_unwinder_init(&samples->unwinder, arch, &why))
			notify(input->options->notice,
			       "the callers of %s are in copies of the stack (dwarf), and %s, so there are no totals: record with --call-graph fp",
			       *vec_last(names), why.text);
	}
	return 0;
}

/* Returns NULL if the first pass saw no sample of the event, as when the file has since changed. */
static const struct perf_sampled *sampled(const struct perf_samples *samples, size_t attr)
{
	return attr < samples->events.count && samples->events.at[attr].has_samples ?
		       &samples->events.at[attr] :
		       NULL;
}

/* An inherited event counts separately for each thread. A count that decreases has restarted. */
static u64 count_since_last(struct perf_samples *samples, const struct perf_event_attr *attr,
			    s32 tid, struct perf_count count)
{
	struct total *total = table_get(&samples->totals,
					&(struct total){ count.id, attr->inherit ? tid : 0, 0 });
	u64 before = total->value <= count.value ? total->value : 0;

	total->value = count.value;
	return count.value - before;
}

/*
 * Emits a sample for each event in the group, with its count since the last sample as the period.
 */
static void put_counts(struct perf_samples *samples, const struct perf_event_attr *leader,
		       const struct perf_sample *from, struct sample sample)
{
	for (size_t i = 0; i < from->count_number; i++) {
		struct perf_count count = perf_sample_count(leader, from, i);
		const struct perf_event *member = table_find(&samples->members, &count.id);

		if (!member)
			continue;
		sample.event = samples->events.at[member->attr].event;
		sample.period = count_since_last(samples, leader, from->tid, count);
		if (!sample.period)
			continue;
		perf_deferred_add(&samples->deferred, &sample, from->cookie);
		/* The branches would otherwise count once for each member. */
		sample.branch_count = 0;
	}
}

/* Processors have room for a multiple of eight records, and all of an event's have the same. */
static bool fills_hardware(const struct perf_sampled *event, const struct perf_sample *sample)
{
	return sample->branch_count && sample->branch_count == event->most_branches &&
	       !(sample->branch_count % 8);
}

static void find_callers(struct perf_samples *samples, const struct perf_event_attr *attr,
			 const struct perf_sample *from, struct sample *sample,
			 u64 callers[PERF_CALLERS_MAX])
{
	const struct perf_sampled *event = sampled(samples, attr - samples->file->attrs.at);
	bool is_simpleperf = samples->file->features[FEATURE_SIMPLEPERF_META_INFO].size;

	if (perf_branches_are_calls(attr)) {
		sample->caller_count = perf_branch_callers(from, sample->kernel, callers);
		sample->chain_cut = fills_hardware(event, from);
	} else if (!needs_unwinding(attr, event)) {
		sample->caller_count = perf_sample_callers(from, callers);
		/* simpleperf has already moved each return address back into its call. */
		for (size_t i = 0; is_simpleperf && i < sample->caller_count; i++)
			callers[i] += !!callers[i];
		sample->chain_cut =
			input_chain_is_full(samples->input, sample, attr->sample_max_stack);
		sample->link = from->link;
	} else if (samples->unwinder.abi) {
		sample->caller_count = perf_sample_callers(from, callers);
		sample->chain_cut = !perf_unwind(&samples->unwinder, attr, from, sample->kernel,
						 input_view_of(samples->input, sample).user,
						 callers, &sample->caller_count);
	}
}

static void give_sample(struct perf_samples *samples, const struct perf_record *record,
			const struct perf_sample *from)
{
	/* A guest's addresses mean nothing in the host's thread that runs it. */
	bool guest = perf_record_is_guest(record);
	const struct perf_sampled *event = sampled(samples, record->attr - samples->file->attrs.at);
	struct branch_record branches[PERF_BRANCHES_MAX];
	u64 callers[PERF_CALLERS_MAX];
	struct sample sample = {
		.cpu = from->cpu,
		.pid = guest ? NO_TID : from->pid,
		.tid = guest ? NO_TID : from->tid,
		.kernel = perf_record_mode(record) == PERF_RECORD_MISC_KERNEL,
		.time = from->time,
		.address = from->address,
		.period = from->period,
		.callers = callers,
		.branches = branches,
		.branch_coverage = perf_branches_are_filtered(record->attr) ? BRANCHES_FILTERED :
									      BRANCHES_TAKEN,
	};

	if (!event)
		return;
	sample.event = event->event;
	find_callers(samples, record->attr, from, &sample, callers);
	if (!guest && !perf_branches_are_calls(record->attr))
		sample.branch_count = perf_sample_branches(from, branches);
	if (from->count_number)
		put_counts(samples, record->attr, from, sample);
	else
		perf_deferred_add(&samples->deferred, &sample, from->cookie);
}

int perf_samples_give(struct perf_samples *samples, const struct perf_record *record,
		      struct error *err)
{
	struct perf_sample from;
	size_t held;

	if (record->type == PERF_RECORD_CALLCHAIN_DEFERRED)
		perf_deferred_join(&samples->deferred, record);
	else if (perf_record_sample(record, &from))
		give_sample(samples, record, &from);
	held = samples->deferred.size + table_size(&samples->deferred.threads) +
	       table_size(&samples->totals);
	return held > HELD_MAX ? fail_limit(err, HELD_MAX / MIB,
					    "MiB of groups' counts and deferred call chains") :
				 0;
}

void perf_samples_finish(struct perf_samples *samples)
{
	perf_deferred_finish(&samples->deferred);
}

bool perf_samples_next(struct perf_samples *samples, struct sample *sample)
{
	typeof(samples->deferred.ready) *ready = &samples->deferred.ready;

	if (samples->given < ready->count) {
		*sample = *ready->at[samples->given++];
		return true;
	}
	for (; samples->given; ready->count--)
		free(ready->at[--samples->given]);
	return false;
}
