// SPDX-License-Identifier: MIT
/* Each record of a capture becomes an item, or updates input->machine. */
#include "base/text.h"
#include "format/changes.h"
#include "input/capture/reader.h"

/* The year 2020. A board with no battery starts its clock long before that. */
#define DATE_MIN (1577836800ULL * NS_PER_SECOND)

static void read_text(const void *from, size_t length, char *text, size_t size)
{
	snprintf(text, size, "%.*s", (int)length, (const char *)from);
}

/* Fills in @value if @record is the INFO of @key. */
static bool read_value(const struct record *record, const char *key, char *value, size_t size)
{
	size_t skip = strlen(key) + 1;

	if (record->tail_size < skip || memcmp(record->tail, key, skip) != 0)
		return false;
	read_text((const u8 *)record->tail + skip, record->tail_size - skip, value, size);
	return true;
}

static void read_info(struct input *input, const struct record *record)
{
	struct capture_reader *reader = input->reader;
	char value[24];
	u64 date;

	input->has_waits |= read_value(record, TTR_INFO_WAITS, value, sizeof(value));
	if (read_value(record, "backend", reader->backend, sizeof(reader->backend)))
		input->backend = text_clean(reader->backend);
	if (read_value(record, TTR_INFO_MAX_STACK, value, sizeof(value)))
		text_to_number(value, &input->chain_limit);
	/* Copying a capture off its board gives the file a later time. */
	if (read_value(record, "date", value, sizeof(value)) && text_to_number(value, &date) &&
	    date >= DATE_MIN)
		input->modified = date;
}

static enum capture_result read_sample(struct input *input, const struct record *record,
				       struct input_item *item)
{
	struct ttr_sample fixed = record_fixed(record, struct ttr_sample);
	size_t count = min(record->tail_size / sizeof(u64), SAMPLE_CALLERS_MAX);
	struct capture_reader *reader = input->reader;

	generated_advance(&reader->generated, record->time);
	item->kind = ITEM_SAMPLE;
	item->sample = (struct sample){
		.event = fixed.event,
		.cpu = fixed.cpu,
		.pid = fixed.pid,
		.tid = fixed.tid,
		.kernel = fixed.flags & TTR_SAMPLE_KERNEL,
		.time = record->time,
		.address = fixed.address,
		.period = fixed.period,
		/* The tail need not be aligned. */
		.callers = memcpy(reader->callers, record->tail, count * sizeof(u64)),
		.caller_count = count,
		.link = fixed.link,
	};
	item->sample.chain_cut = input_chain_is_full(input, &item->sample, 0);
	return fixed.event < input->sampled_events.count ? CAPTURE_ITEM : CAPTURE_DAMAGED;
}

static enum capture_result read_branch_sample(struct input *input, const struct record *record,
					      struct input_item *item)
{
	const u32 known = TTR_BRANCH_PREDICTED | TTR_BRANCH_MISPREDICTED | TTR_BRANCH_EXCEPTION;
	struct ttr_branch_sample fixed = record_fixed(record, struct ttr_branch_sample);
	struct capture_reader *reader = input->reader;
	size_t at = fixed.callers * sizeof(u64), count = 0;
	enum capture_result result;
	struct ttr_branch branch;

	if (fixed.callers > record->tail_size / sizeof(u64) ||
	    (record->tail_size - at) % sizeof(branch))
		return CAPTURE_DAMAGED;
	result = read_sample(input,
			     RECORD(TTR_SAMPLE, record->time, &fixed.sample, .tail = record->tail,
				    .tail_size = at),
			     item);
	for (; at < record->tail_size && count < SAMPLE_BRANCHES_MAX; at += sizeof(branch)) {
		memcpy(&branch, (const u8 *)record->tail + at, sizeof(branch));
		reader->branches[count++] =
			(struct branch_record){ branch.from, branch.to, branch.cycles,
						branch.flags & known };
	}
	item->sample.branches = reader->branches;
	item->sample.branch_count = count;
	item->sample.branch_coverage = BRANCHES_TAKEN;
	return result;
}

/* The file says only which thread a CPU runs from now on, so a switch out names no thread. */
static enum capture_result read_switch(struct capture_reader *reader, const struct record *record,
				       struct input_item *item)
{
	struct ttr_switch fixed = record_fixed(record, struct ttr_switch);

	item->kind = ITEM_SWITCH;
	item->context_switch = (struct context_switch){ record->time, fixed.cpu, fixed.pid,
							fixed.tid, fixed.pid == TTR_NONE };
	capture_switches_add(&reader->switches, &item->context_switch);
	return CAPTURE_ITEM;
}

static enum capture_result read_wait(const struct record *record, struct input_item *item)
{
	struct ttr_wait fixed = record_fixed(record, struct ttr_wait);
	struct wait *wait = &item->wait;

	item->kind = ITEM_WAIT;
	*wait = (struct wait){ fixed.time_start,
			       fixed.time_woken,
			       record->time,
			       fixed.thread.tid,
			       fixed.waker.pid,
			       fixed.waker.tid,
			       .by_interrupt = fixed.flags & TTR_WAIT_BY_INTERRUPT,
			       .lost = fixed.flags & TTR_WAIT_LOST };
	read_text(record->tail, record->tail_size, wait->waker_name, sizeof(wait->waker_name));
	text_clean(wait->waker_name);
	/* Two CPUs' readings of the clock may differ a little. */
	wait->start = min(wait->start, wait->end);
	wait->woken = min(max(wait->woken, wait->start), wait->end);
	return CAPTURE_ITEM;
}

static enum capture_result read_map(struct input *input, const struct record *record)
{
	struct capture_reader *reader = input->reader;
	struct ttr_map map = record_fixed(record, struct ttr_map);
	struct mapping mapping = { map.start, map.end, map.offset,
				   capture_images_find(&reader->images, map.image), NULL };

	if (!mapping.image || map.start >= map.end ||
	    map.offset > UINT64_MAX - (map.end - map.start))
		return CAPTURE_DAMAGED;
	if ((record->type & ~TTR_REQUIRED) == TTR_CODE) {
		if (record->tail_size != map.end - map.start)
			return CAPTURE_DAMAGED;
		mapping.bytes = machine_keep(input->machine, record->tail, record->tail_size);
	}
	/* Only an image that has contents there can be patched. */
	if (mapping.image->generated ||
	    (mapping.bytes && !image_holds(mapping.image, map.offset, record->tail_size)))
		generated_map(&reader->generated, map.pid, &mapping);
	else
		machine_map(input->machine, map.pid, &mapping);
	return CAPTURE_OK;
}

void capture_read_function(struct input *input, const struct record *record)
{
	bool valid = function_from_record(record, &(struct jit_function){ 0 });
	struct capture_reader *reader = input->reader;

	if (valid)
		generated_add(&reader->generated, record_copy(record));
	else if (!reader->has_bad_function)
		notify(input->options->notice, "%s has a malformed name for generated code",
		       input->path);
	reader->has_bad_function |= !valid;
}

enum capture_result capture_read_record(struct input *input, const struct record *record,
					struct input_item *item, struct error *err)
{
	struct capture_reader *reader = input->reader;

	switch (record->type & ~TTR_REQUIRED) {
	case TTR_SOURCE:
		return capture_read_source(input, record, item, err);
	case TTR_TRACE:
		return capture_read_trace(input, record, item, err);
	case TTR_GAP:
		return capture_read_gap(input, record, item);
	case TTR_IMAGE:
		return capture_images_begin(&reader->images, record, err);
	case TTR_IMAGE_DATA:
		return capture_images_fill(&reader->images, record, input->done, err);
	case TTR_IMAGE_END:
		return capture_images_end(&reader->images, record);
	case TTR_MAP:
	case TTR_CODE:
		return read_map(input, record);
	case TTR_UNCERTAIN:
		generated_doubt(&reader->generated, record);
		break;
	case TTR_FUNCTION:
		if (!reader->has_functions)
			capture_read_function(input, record);
		break;
	case TTR_FORK:
		/* The child inherits the names so far. Its own may be dated to the fork itself. */
		generated_advance(&reader->generated, record->time ? record->time - 1 : 0);
		/* fallthrough */
	case TTR_NAME:
	case TTR_EXEC:
		record_apply(record, input->machine);
		break;
	case TTR_INFO:
		read_info(input, record);
		break;
	case TTR_CLOCK:
		capture_read_clock(input, record);
		break;
	case TTR_EVENT:
		if (!sampled_names_add(&input->sampled_events, record->tail, record->tail_size))
			return CAPTURE_DAMAGED;
		break;
	case TTR_SAMPLE:
		return read_sample(input, record, item);
	case TTR_BRANCH_SAMPLE:
		return read_branch_sample(input, record, item);
	case TTR_SPE:
		input->traceless |= !reader->is_open;
		return capture_spe_begin(&reader->spe, input, record) ? CAPTURE_OK :
									CAPTURE_DAMAGED;
	case TTR_TRIGGER:
		return reader->is_open ? CAPTURE_DAMAGED : capture_read_trigger(input, record);
	case TTR_PROBE:
		return reader->is_open ? CAPTURE_DAMAGED : capture_read_probe(input, record);
	case TTR_FOUND_PROBE:
		/* If a probe is ignored here, each of its hits becomes a gap. */
		if ((reader->is_open && !input->probed) || input->probes.count == TTR_PROBES_MAX)
			break;
		return capture_read_probe(input, record);
	case TTR_END:
		reader->has_end = true;
		break;
	case TTR_EXIT: /* the machine keeps the thread, whose last trace is still to come */
		capture_switches_exit(&reader->switches, record);
		break;
	case TTR_HOLD:
		reader->held += record->time -
				min(record_fixed(record, struct ttr_hold).time_start, record->time);
		break;
	case TTR_SWITCH:
		return read_switch(reader, record, item);
	case TTR_WAIT:
		return read_wait(record, item);
	default:
		if (record->type & TTR_REQUIRED)
			return fail_unknown(err, "a required record of type",
					    record->type & ~TTR_REQUIRED);
	}
	return CAPTURE_OK;
}
