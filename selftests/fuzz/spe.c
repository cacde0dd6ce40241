// SPDX-License-Identifier: MIT
/* A view, options, the words of SPE's metadata, and fragments of records, for both readers. */
#include "capture/spe/splitter.h"
#include "protocol/spe/parser.h"
#include "sandbox.h"
#include "support/perf_data.h"
#include "views.h"

#define AUXTRACE_INFO 70
#define TIME_CONV 79
#define METADATA_MAX 1024
#define TID 5

/* Begins each fragment. */
struct fragment_case {
	u8 flags, ring;
	int8_t skip; /* moves its position in the ring */
};

static u64 digest(const struct operation *operation, u64 sum)
{
	for (int i = 0; i < FIELD_COUNT; i++)
		sum = sum * 31 + operation->fields[i];
	return sum * 31 + operation->offset + operation->present;
}

/* Parses with only @step more bytes each time. */
static u64 parse(struct part data, size_t step)
{
	struct spe_parser parser = { .at = data.data, .end = data.data };
	struct operation operation;
	u64 sum = 0;

	while (parser.end_offset < data.size) {
		parser.end_offset = min(parser.end_offset + step, data.size);
		parser.end = data.data + parser.end_offset;
		while (spe_next(&parser, &operation))
			sum = digest(&operation, sum);
		if (parser.end - parser.at >= (long)SPE_RECORD_MAX)
			abort();
	}
	return sum;
}

static void put_perf_fragment(struct perf_data *data, struct fragment_case head, struct part part)
{
	data->cpu = head.ring % 2;
	data->tid = TID + head.ring / 2 % 2;
	data->positions[(data->per_thread ? data->tid : data->cpu) % ARRAY_SIZE(data->positions)] +=
		head.skip;
	if (head.ring & 4)
		perf_data_record(data, PERF_RECORD_SWITCH, 0, NULL, 0, NULL);
	perf_data_bytes(data, part.data, part.size, head.flags);
}

static void view_perf(struct view *view, u8 options, struct part metadata, struct part rest)
{
	struct perf_data data = { .per_thread = options & 1,
				  .whole_cpus = options & 2,
				  .timeless = options & 4 };
	bytes_t file;

	perf_data_words(&data, TIME_CONV, 0, 1, 0);
	perf_data_record(&data, AUXTRACE_INFO, 0, metadata.data, min(metadata.size, METADATA_MAX),
			 NULL);
	perf_data_comm(&data, TID, TID, true);
	perf_data_mmap(&data, 0x10000, "/a");
	while (rest.size) {
		struct part part = part_next(&rest);
		struct fragment_case head = part_take_as(&part, struct fragment_case);

		put_perf_fragment(&data, head, part);
	}
	file = perf_data_finish(&data);
	sandbox_put("perf.data", (struct part){ file.at, file.count });
	vec_free(&file);
	view_path(view, "perf.data", &(struct input_options){ 0 });
}

static void put_record(void *context, const struct record *record)
{
	bytes_t *file = context;
	struct ttr_header header = record_header(record, file->count);

	vec_append(file, &header, sizeof(header));
	vec_append(file, (const u8 *)record->fixed, record->fixed_size);
	vec_append(file, (const u8 *)record->tail, record->tail_size);
}

static void view_capture(struct view *view, struct part metadata, struct part rest)
{
	struct ttr_file_header header = record_file_header(TTR_VERSION);
	bytes_t file = { 0 };
	struct spe_splitter splitter = { part_take_as(&metadata, struct ttr_spe), put_record,
					 .context = &file };

	vec_append(&file, &header, sizeof(header));
	put_record(&file,
		   RECORD(TTR_EVENT, 0, &(struct ttr_event){ 0 }, .tail = "e", .tail_size = 1));
	for (u64 time = 1; rest.size; time++) {
		struct part part = part_next(&rest);
		struct fragment_case head = part_take_as(&part, struct fragment_case);

		spe_splitter_switch(&splitter, (struct spe_run){ time, TID, head.skip });
		spe_splitter_put(&splitter, part.data, part.size, file.count, time);
		if (head.flags)
			spe_splitter_drained(&splitter);
	}
	spe_splitter_free(&splitter);
	sandbox_put("capture.ttr", (struct part){ file.at, file.count });
	vec_free(&file);
	view_path(view, "capture.ttr", &(struct input_options){ 0 });
}

void fuzz(struct part input)
{
	struct view view = { .kind = part_take_as(&input, u8) };
	u8 options = part_take_as(&input, u8);
	struct part metadata = part_next(&input);

	if (parse(input, input.size) != parse(input, 1 + options / 16))
		abort();
	if (options & 8)
		view_capture(&view, metadata, input);
	else
		view_perf(&view, options, metadata, input);
}
