// SPDX-License-Identifier: MIT
#include "input/perf/records.h"

#define HEADER_SIZE sizeof(struct perf_event_header)
/* Twice the largest record, so that one always fits after the start of another. */
#define WINDOW_SIZE (128 * KIB)
/* Keep this small: records lie between long runs of trace, which need not be read here. */
#define READ_AHEAD (16 * KIB)
/* An idle loop's samples, each with a copy of its stack, can compress by any ratio. */
#define FIRST_ALLOWANCE (256 * MIB)

const char *perf_record_string(const struct perf_record *record, size_t offset)
{
	if (offset >= record->size || !memchr(record->body + offset, 0, record->size - offset))
		return NULL;
	return (const char *)record->body + offset;
}

void perf_records_open(struct perf_records *records, const struct perf_file *file,
		       struct perf_section section)
{
	*records = (struct perf_records){ .file = file,
					  .at = section.offset,
					  .end = section.offset + section.size,
					  .events = TABLE(struct perf_event, id),
					  .window = xrealloc(NULL, WINDOW_SIZE, 1),
					  .allowance = FIRST_ALLOWANCE };
}

void perf_records_close(struct perf_records *records)
{
	ZSTD_freeDStream(records->zstd);
	free(records->unpacked.dst);
	free(records->window);
	table_clear(&records->events);
	*records = (struct perf_records){ 0 };
}

/* Takes a field from the end of the record, if the sample ID has it. */
static const u8 *take_field(struct perf_record *record, u64 present)
{
	if (!present || record->size < sizeof(u64))
		return NULL;
	record->size -= sizeof(u64);
	return record->body + record->size;
}

static void sample_id_read(const struct perf_file *file, struct perf_record *record)
{
	const struct perf_event_attr *attr = file->attrs.at;
	const u8 *field;

	if (!attr || !attr->sample_id_all)
		return;
	/* If the events have different sample_id layouts, every layout ends with the identifier. */
	field = take_field(record, attr->sample_type & PERF_SAMPLE_IDENTIFIER);
	if (field)
		attr = perf_file_attr(file, load_le64(field)) ?: attr;
	field = take_field(record, attr->sample_type & PERF_SAMPLE_CPU);
	if (field)
		record->cpu = (s32)load_le32(field);
	take_field(record, attr->sample_type & PERF_SAMPLE_STREAM_ID);
	take_field(record, attr->sample_type & PERF_SAMPLE_ID);
	field = take_field(record, attr->sample_type & PERF_SAMPLE_TIME);
	if (field)
		record->time = load_le64(field);
	field = take_field(record, attr->sample_type & PERF_SAMPLE_TID);
	if (field) {
		record->pid = (s32)load_le32(field);
		record->tid = (s32)load_le32(field + sizeof(u32));
	}
}

/* Reads an EVENT_ID record. `simpleperf merge` writes one for each file, since IDs may clash. */
static int event_ids_read(struct perf_records *records, const struct perf_record *record,
			  struct error *err)
{
	struct perf_event_id entry;

	for (size_t at = sizeof(u64); at + sizeof(entry) <= record->size; at += sizeof(entry)) {
		memcpy(&entry, record->body + at, sizeof(entry));
		if (entry.attr >= records->file->attrs.count)
			continue;
		((struct perf_event *)table_get(&records->events, &entry.id))->attr = entry.attr;
	}
	return records->events.entries.count > EVENT_IDS_MAX ?
		       fail_limit(err, EVENT_IDS_MAX, "event IDs") :
		       0;
}

const struct perf_event_attr *perf_records_attr(const struct perf_records *records, u64 id)
{
	const struct perf_event *event = table_find(&records->events, &id);

	return event ? &records->file->attrs.at[event->attr] : perf_file_attr(records->file, id);
}

/* If the events have different sample layouts, every layout starts with the identifier. */
static const struct perf_event_attr *sample_attr(const struct perf_records *records,
						 const struct perf_record *record)
{
	const u64 before_id =
		PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;
	const struct perf_event_attr *first = records->file->attrs.at;
	u64 type = first ? first->sample_type : 0;
	size_t at = type & PERF_SAMPLE_IDENTIFIER ?
			    0 :
			    __builtin_popcountll(type & before_id) * sizeof(u64);

	if (!(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)) || record->size < at + sizeof(u64))
		return first;
	return perf_records_attr(records, load_le64(record->body + at));
}

bool perf_record_sample(const struct perf_record *record, struct perf_sample *sample)
{
	return record->attr && record->attr->sample_type & PERF_SAMPLE_IP &&
	       perf_sample_parse(record->attr, record->body, record->size, sample);
}

/* The unused tail is dropped, because a copy of the stack is large. */
static void sample_read(const struct perf_records *records, struct perf_record *record)
{
	struct perf_sample sample;

	record->attr = sample_attr(records, record);
	if (!perf_record_sample(record, &sample))
		return;
	record->size = sample.size;
	record->pid = sample.pid;
	record->tid = sample.tid;
	record->cpu = sample.cpu;
	record->time = record->attr->sample_type & PERF_SAMPLE_TIME ? sample.time : NO_TIME;
}

static struct perf_event_header header_at(const u8 *bytes)
{
	struct perf_event_header header;

	memcpy(&header, bytes, sizeof(header));
	return header;
}

static void record_parse(const u8 *bytes, struct perf_record *record)
{
	struct perf_event_header header = header_at(bytes);

	*record = (struct perf_record){ .type = header.type,
					.misc = header.misc,
					.body = bytes + HEADER_SIZE,
					.size = header.size - HEADER_SIZE,
					.pid = NO_TID,
					.tid = NO_TID,
					.cpu = NO_CPU,
					.time = NO_TIME };
}

static int stop(bool *reason)
{
	*reason = true;
	return 0;
}

/* Returns the next @size bytes, which must be within the section, or NULL on failure. */
static const u8 *peek(struct perf_records *records, size_t size, struct error *err)
{
	struct perf_section *held = &records->held;

	if (records->at + size > held->offset + held->size) {
		*held = (struct perf_section){ records->at,
					       min(records->end - records->at, size + READ_AHEAD) };
		if (read_at(records->file->fd, records->window, held->size, held->offset, err))
			return NULL;
	}
	return records->window + (records->at - held->offset);
}

/* The bytes that follow a record and that its header does not count. */
static u64 payload_size(const struct perf_record *record)
{
	if (record->type == RECORD_AUXTRACE)
		return perf_record_as(record, struct perf_auxtrace).size;
	/* perf's record holds only the data's size, but simpleperf's includes the data. */
	if (record->type == RECORD_HEADER_TRACING_DATA)
		return record->size > sizeof(u64) ? 0 : perf_record_as(record, u32);
	return record->type > RECORD_SIMPLEPERF_FIRST ? (u64)record->misc << 16 : 0;
}

static int stored_next(struct perf_records *records, struct perf_record *record, struct error *err)
{
	u64 left = records->end - records->at, payload;
	const u8 *bytes;
	size_t size;

	if (left < HEADER_SIZE)
		return left ? stop(&records->cut_short) : 0;
	bytes = peek(records, HEADER_SIZE, err);
	if (!bytes)
		return -1;
	size = header_at(bytes).size;
	if (size < HEADER_SIZE)
		return stop(&records->damaged);
	if (size > left)
		return stop(&records->cut_short);
	bytes = peek(records, size, err);
	if (!bytes)
		return -1;
	record_parse(bytes, record);
	payload = payload_size(record);
	record->payload = (struct perf_section){ records->at + size, min(payload, left - size) };
	records->cut_short = payload > record->payload.size;
	records->at = record->payload.offset + record->payload.size;
	return 1;
}

/* All compressed records are one zstd stream, and a record may straddle two of them. */
static void unpack_begin(struct perf_records *records, const struct perf_record *record)
{
	size_t skip = record->type == RECORD_COMPRESSED2 ? min(record->size, sizeof(u64)) : 0;
	size_t size = skip ? min(perf_record_as(record, u64), record->size - skip) : record->size;

	if (!records->zstd) {
		records->zstd = allocated(ZSTD_createDStream());
		records->unpacked =
			(ZSTD_outBuffer){ xrealloc(NULL, WINDOW_SIZE, 1), WINDOW_SIZE, 0 };
	}
	records->compressed = true;
	records->packed = (ZSTD_inBuffer){ record->body + skip, size, 0 };
	records->allowance += (u64)size * INPUT_EXPANSION_MAX;
}

/* Decompresses more data. Returns false if it needs another compressed record. */
static bool unpack_more(struct perf_records *records)
{
	ZSTD_outBuffer *out = &records->unpacked;
	size_t kept = out->pos - records->taken, consumed = records->packed.pos;

	if (!records->packed.src)
		return false;
	memmove(out->dst, (u8 *)out->dst + records->taken, kept);
	out->pos = kept;
	records->taken = 0;
	if (ZSTD_isError(ZSTD_decompressStream(records->zstd, out, &records->packed)))
		return stop(&records->damaged);
	if (out->pos - kept > records->allowance)
		return stop(&records->over_limit);
	records->allowance -= out->pos - kept;
	if (out->pos == kept && records->packed.pos == consumed)
		records->packed.src = NULL;
	return records->packed.src;
}

static bool unpacked_next(struct perf_records *records, struct perf_record *record)
{
	do {
		size_t left = records->unpacked.pos - records->taken, size;
		const u8 *bytes;

		if (left < HEADER_SIZE)
			continue;
		bytes = (u8 *)records->unpacked.dst + records->taken;
		size = header_at(bytes).size;
		if (size < HEADER_SIZE)
			return stop(&records->damaged);
		if (size <= left) {
			record_parse(bytes, record);
			records->taken += size;
			return true;
		}
	} while (unpack_more(records));
	return false;
}

int perf_records_next(struct perf_records *records, struct perf_record *record, struct error *err)
{
	while (!unpacked_next(records, record)) {
		int ret;

		if (records->over_limit)
			return fail_expansion(err, "unpacked records");
		ret = records->damaged ? 0 : stored_next(records, record, err);
		if (ret <= 0)
			return ret;
		if (record->type != RECORD_COMPRESSED && record->type != RECORD_COMPRESSED2)
			break;
		unpack_begin(records, record);
	}
	if (record->type == RECORD_SIMPLEPERF_EVENT_ID && event_ids_read(records, record, err))
		return -1;
	if (record->type == PERF_RECORD_SAMPLE)
		sample_read(records, record);
	else if (record->type && record->type < RECORD_HEADER_ATTR)
		sample_id_read(records->file, record);
	return 1;
}
