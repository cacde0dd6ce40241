// SPDX-License-Identifier: MIT
#include "base/perf_sample.h"

struct fields {
	const u8 *at;
	size_t left; /* in words */
	bool overrun;
};

static const u8 *skip(struct fields *fields, u64 words)
{
	const u8 *start = fields->at;

	fields->overrun |= words > fields->left;
	if (fields->overrun)
		return NULL;
	fields->at += words * sizeof(u64);
	fields->left -= words;
	return start;
}

static u64 take(struct fields *fields, u64 present, u64 otherwise)
{
	const u8 *field = present ? skip(fields, 1) : NULL;

	return field ? load_le64(field) : otherwise;
}

static void skip_counts(struct fields *fields, u64 format)
{
	u64 events = take(fields, format & PERF_FORMAT_GROUP, 1);
	unsigned int each = 1 + !!(format & PERF_FORMAT_ID) + !!(format & PERF_FORMAT_LOST);

	take(fields, format & PERF_FORMAT_TOTAL_TIME_ENABLED, 0);
	take(fields, format & PERF_FORMAT_TOTAL_TIME_RUNNING, 0);
	skip(fields, min(events, UINT32_MAX) * each);
}

bool perf_sample_parse(const struct perf_event_attr *attr, const u8 *body, size_t size,
		       struct perf_sample *sample)
{
	struct fields fields = { .at = body, .left = size / sizeof(u64) };
	u64 type = attr->sample_type, ids, length;

	take(&fields, type & PERF_SAMPLE_IDENTIFIER, 0);
	sample->address = take(&fields, type & PERF_SAMPLE_IP, 0);
	ids = take(&fields, type & PERF_SAMPLE_TID, UINT64_MAX);
	sample->pid = (s32)ids;
	sample->tid = (s32)(ids >> 32);
	sample->time = take(&fields, type & PERF_SAMPLE_TIME, 0);
	take(&fields, type & PERF_SAMPLE_ADDR, 0);
	take(&fields, type & PERF_SAMPLE_ID, 0);
	take(&fields, type & PERF_SAMPLE_STREAM_ID, 0);
	sample->cpu = (s32)take(&fields, type & PERF_SAMPLE_CPU, UINT64_MAX);
	sample->period =
		take(&fields, type & PERF_SAMPLE_PERIOD, attr->freq ? 0 : attr->sample_period);
	if (type & PERF_SAMPLE_READ)
		skip_counts(&fields, attr->read_format);
	length = take(&fields, type & PERF_SAMPLE_CALLCHAIN, 0);
	sample->chain = skip(&fields, length);
	sample->chain_length = sample->chain ? length : 0;
	return !fields.overrun;
}

/*
 * A marker begins the kernel's frames and another the user's. The entry after one is no return
 * address, but where that code was interrupted: the first such is the sample itself.
 */
size_t perf_sample_callers(const struct perf_sample *sample, u64 callers[PERF_CALLERS_MAX])
{
	bool first = true, interrupted = false;
	size_t count = 0;

	for (size_t i = 0; i < sample->chain_length && count < PERF_CALLERS_MAX; i++) {
		u64 entry = load_le64(sample->chain + i * sizeof(u64));

		/* What follows is the key of a later record, and not an address. */
		if (entry == PERF_CONTEXT_USER_DEFERRED)
			break;
		if (entry >= PERF_CONTEXT_MAX) {
			interrupted = true;
			continue;
		}
		/* A precise sample's address is a little before its chain's. */
		if (entry && !(first && !((entry ^ sample->address) & BIT(63))))
			callers[count++] = entry + interrupted;
		first = interrupted = false;
	}
	return count;
}
