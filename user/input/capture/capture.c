// SPDX-License-Identifier: MIT
/* The input format of capture files: opening one, and reading it to its end or to its damage. */
#include "input/capture/reader.h"
#include "input/format.h"

static enum capture_result advance(struct input *input, struct input_item *item, struct error *err)
{
	struct capture_reader *reader = input->reader;
	struct record record;
	enum capture_result result =
		capture_stream_next(&reader->stream, input->executor, &record, err);

	input->done = capture_stream_position(&reader->stream);
	if (reader->has_end && result != CAPTURE_EOF && result != CAPTURE_FAILED)
		return CAPTURE_DAMAGED;
	if (machine_check(input->machine, input->done, err))
		return CAPTURE_FAILED;
	if (result)
		return result;
	capture_spe_advance(&reader->spe, &reader->generated, record.time);
	return capture_read_record(input, &record, item, err);
}

static enum capture_result read_item(struct input *input, struct input_item *item,
				     struct error *err)
{
	struct capture_reader *reader = input->reader;
	enum capture_result result = reader->first;

	if (result == CAPTURE_ITEM)
		*item = reader->first_item;
	else if (result == CAPTURE_FAILED)
		*err = reader->first_error;
	reader->first = CAPTURE_OK;
	while (result == CAPTURE_OK)
		result = capture_spe_next(&reader->spe, item) ? CAPTURE_ITEM :
								advance(input, item, err);
	return result;
}

static int capture_next(struct input *input, struct input_item *item, struct error *err)
{
	struct capture_reader *reader = input->reader;
	enum capture_result result;

	if (reader->finished)
		return 0;
	result = read_item(input, item, err);
	if (result == CAPTURE_ITEM)
		return 1;

	reader->finished = true;
	if (result == CAPTURE_FAILED)
		return -1;
	if (result == CAPTURE_EOF && reader->has_end)
		return 0;
	/*
	 * Reading does not resume after damage, because a lost mapping would make later trace
	 * wrong.
	 */
	item->kind = ITEM_GAP;
	item->gap = (struct gap){
		.reason = result == CAPTURE_DAMAGED ? GAP_DAMAGED : GAP_TRUNCATED,
		.cpu = NO_CPU,
		.time_start = reader->trace_time,
	};
	return 1;
}

/* A runtime may name its code long after that ran, so a file is searched for such records first. */
static void take_late_record(void *context, const struct record *record)
{
	struct input *input = context;
	struct capture_reader *reader = input->reader;

	if ((record->type & ~TTR_REQUIRED) == TTR_FUNCTION)
		capture_read_function(input, record);
	else if ((record->type & ~TTR_REQUIRED) == TTR_UNCERTAIN)
		generated_foresee(&reader->generated, record);
}

static bool capture_recognise(const struct input *input)
{
	return input->probe.file && !memcmp(input->probe.magic, TTR_MAGIC, input->probe.magic_size);
}

static int capture_open(struct input *input, struct error *err)
{
	struct capture_reader *reader = xnew(struct capture_reader);
	u32 flags;

	input->reader = reader;
	reader->images.machine = input->machine;
	capture_switches_init(&reader->switches);
	generated_init(&reader->generated, input->machine, input->options->notice);
	reader->first = capture_stream_open(&reader->stream, input->probe.file, err);
	if (reader->first == CAPTURE_FAILED)
		return -1;
	flags = capture_stream_peek_end(&reader->stream).flags;
	input->probed = flags & TTR_END_FOUND_PROBES;
	reader->stream.start = input->total ? ftello(input->probe.file) : -1;
	reader->has_functions = flags & TTR_END_LATE_RECORDS;
	if (reader->has_functions)
		capture_stream_scan(&reader->stream, take_late_record, input);
	/* The records that describe the whole run come first, so read them now. */
	if (reader->first == CAPTURE_OK)
		reader->first = read_item(input, &reader->first_item, &reader->first_error);
	reader->is_open = true;
	return 0;
}

static void capture_close(struct input *input)
{
	struct capture_reader *reader = input->reader;

	capture_stream_close(&reader->stream);
	capture_images_free(&reader->images);
	capture_switches_free(&reader->switches);
	capture_spe_free(&reader->spe);
	generated_free(&reader->generated);
	free(reader);
}

const struct input_format capture_format = {
	.recognise = capture_recognise,
	.open = capture_open,
	.next = capture_next,
	.close = capture_close,
};
