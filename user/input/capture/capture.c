// SPDX-License-Identifier: MIT
/* Reads capture files. Each record, in file order, becomes an item or updates input->machine. */
#include "base/text.h"
#include "format/changes.h"
#include "input/capture/calibration.h"
#include "input/capture/images.h"
#include "input/capture/spe.h"
#include "input/capture/switches.h"
#include "input/format.h"
#include "input/generated.h"

#define BUFFERS_MAX 4096

struct capture_reader {
	struct capture_stream stream;
	struct capture_images images;
	struct capture_switches switches;
	struct capture_spe spe;
	struct generated generated;
	bool has_functions; /* they were all read in advance */
	/* The result of reading up to the first item, which capture_open() does. */
	enum capture_result first;
	struct input_item first_item;
	struct error first_error;
	bool has_bad_function;
	bool is_open, has_trace, has_end, finished;
	bool has_timestamps;
	struct trace_clock counter; /* the CPU's, which the timestamps may well be */
	off_t start;		    /* of the first record */
	u64 held, losses;
	u8 segments_to_loss; /* counts down to the segment after one whose end is lost */
	u64 trace_time;	     /* the end of the last trace */
	char backend[16];
	u64 callers[SAMPLE_CALLERS_MAX]; /* of the last sample */
	struct branch_record branches[SAMPLE_BRANCHES_MAX];
};

static void read_text(const void *from, size_t length, char *text, size_t size)
{
	snprintf(text, size, "%.*s", (int)length, (const char *)from);
}

static void read_info(struct input *input, const struct record *record)
{
	static const char key[] = "backend";
	struct capture_reader *reader = input->reader;

	input->has_waits |= record->tail_size == sizeof(TTR_INFO_WAITS) &&
			    !memcmp(record->tail, TTR_INFO_WAITS, record->tail_size);
	if (record->tail_size < sizeof(key) || memcmp(record->tail, key, sizeof(key)) != 0)
		return;
	read_text((const u8 *)record->tail + sizeof(key), record->tail_size - sizeof(key),
		  reader->backend, sizeof(reader->backend));
	input->backend = text_clean(reader->backend);
}

static void read_registers(const struct record *record, struct source *source)
{
	static const u32 offsets[] = {
		[TRCCONFIGR] = TTR_TRCCONFIGR, [TRCIDR0] = TTR_TRCIDR0,
		[TRCIDR1] = TTR_TRCIDR1,       [TRCIDR2] = TTR_TRCIDR2,
		[TRCIDR8] = TTR_TRCIDR8,       [TRCDEVARCH] = TTR_TRCDEVARCH,
	};
	struct ttr_register reg;

	for (size_t at = 0; at + sizeof(reg) <= record->tail_size; at += sizeof(reg)) {
		memcpy(&reg, (const u8 *)record->tail + at, sizeof(reg));
		for (size_t i = 0; i < ARRAY_SIZE(offsets); i++)
			if (offsets[i] == reg.offset)
				source->regs[i] = reg.value;
	}
}

static enum capture_result parse_source(const struct record *record, struct input_item *item,
					struct error *err)
{
	static const enum protocol file_protocols[] = {
		[TTR_PROTOCOL_ETMV4] = PROTOCOL_ETMV4, [TTR_PROTOCOL_ETE] = PROTOCOL_ETE
	};
	static const enum tid_field tid_fields[] = {
		[TTR_TID_NOT_TRACED] = TID_NOT_TRACED,
		[TTR_TID_IN_CONTEXT_ID] = TID_IN_CONTEXT_ID,
		[TTR_TID_IN_VMID] = TID_IN_VMID,
	};
	struct ttr_source fixed = record_fixed(record, struct ttr_source);

	if (!fixed.protocol || fixed.protocol >= ARRAY_SIZE(file_protocols))
		return fail_unknown(err, "trace protocol", fixed.protocol);
	if (fixed.tid_field >= ARRAY_SIZE(tid_fields))
		return fail_unknown(err, "thread ID field", fixed.tid_field);
	if (fixed.buffer >= BUFFERS_MAX || fixed.trace_id >= TRACE_IDS || fixed.cpu < TTR_NONE)
		return CAPTURE_DAMAGED;

	item->kind = ITEM_SOURCE;
	item->source = (struct source){
		.buffer = fixed.buffer,
		.trace_id = fixed.trace_id,
		.cpu = fixed.cpu,
		.protocol = file_protocols[fixed.protocol],
		.profile = PROFILE_A,
		.tid_field = tid_fields[fixed.tid_field],
		.filtered = fixed.flags & TTR_SOURCE_FILTERED,
		.follows = fixed.flags & TTR_SOURCE_FOLLOWS,
	};
	snprintf(item->source.name, sizeof(item->source.name), "%s%d",
		 source_protocol(&item->source)->unit_name, fixed.cpu);
	read_registers(record, &item->source);
	return CAPTURE_ITEM;
}

static enum capture_result read_source(struct capture_reader *reader, const struct record *record,
				       struct input_item *item, struct error *err)
{
	enum capture_result result = parse_source(record, item, err);

	if (result == CAPTURE_ITEM) {
		reader->has_timestamps |= source_has_timestamps(&item->source);
		capture_switches_source(&reader->switches, &item->source);
	}
	return result;
}

/* Gives @take every record of a file, and then returns to where reading was. */
static void read_ahead(struct input *input,
		       void (*take)(void *context, const struct record *record), void *context)
{
	struct capture_reader *reader = input->reader;
	FILE *file = input->probe.file;
	struct capture_stream stream = { .file = file, .offset = sizeof(struct ttr_file_header) };
	off_t resume = ftello(file);
	struct record record;

	if (reader->start < 0 || fseeko(file, reader->start, SEEK_SET))
		return;
	while (!capture_stream_next(&stream, NULL, &record, ERROR_IGNORED))
		take(context, &record);
	capture_stream_close(&stream);
	fseeko(file, resume, SEEK_SET);
}

static void take_for_calibration(void *calibration, const struct record *record)
{
	struct input_item item;

	if ((record->type & ~TTR_REQUIRED) == TTR_TRACE)
		calibration_add_trace(calibration, record);
	else if ((record->type & ~TTR_REQUIRED) == TTR_SOURCE &&
		 parse_source(record, &item, ERROR_IGNORED) == CAPTURE_ITEM)
		calibration_add_source(calibration, &item.source);
}

static void calibrate(struct input *input)
{
	struct calibration *calibration __free(memory) = xnew(struct calibration);
	const struct capture_reader *reader = input->reader;
	time_bounds bounds;

	read_ahead(input, take_for_calibration, calibration);
	bounds = calibration_finish(calibration);
	input->clock = clock_fit(&bounds, reader->counter, input->options->tick_rate);
	if (!input->clock.known && input->options->tick_rate &&
	    clock_fit(&bounds, reader->counter, 0).known)
		notify(input->options->notice,
		       "warning: --tick-rate contradicts the times in %s: leave it out to use those",
		       input->path);
	vec_free(&bounds);
}

/* Decoder threads read the clock once there is trace, so only the first CLOCK record is used. */
static void read_clock(struct input *input, const struct record *record)
{
	struct ttr_clock fixed = record_fixed(record, struct ttr_clock);
	struct capture_reader *reader = input->reader;

	if (input->clock.known || reader->has_trace || !fixed.frequency)
		return;
	reader->counter = trace_clock_of(fixed.frequency, fixed.counter, record->time);
	if (fixed.flags & TTR_CLOCK_IN_TRACE)
		input->clock = reader->counter;
}

static enum capture_result read_trace(struct capture_reader *reader, const struct record *record,
				      struct input_item *item, struct error *err)
{
	struct ttr_trace fixed = record_fixed(record, struct ttr_trace);

	if (fixed.framing > TTR_FRAMING_FORMATTER)
		return fail_unknown(err, "framing", fixed.framing);
	if (fixed.buffer >= BUFFERS_MAX)
		return CAPTURE_DAMAGED;
	generated_advance(&reader->generated, record->time);
	generated_hide_doubts(&reader->generated, fixed.time_start);
	reader->has_trace = true;
	reader->trace_time = record->time;
	if (fixed.flags & TTR_TRACE_RESTART && reader->segments_to_loss)
		reader->losses += !--reader->segments_to_loss;
	item->kind = ITEM_CHUNK;
	item->chunk = (struct chunk){
		.buffer = fixed.buffer,
		.framing = fixed.framing == TTR_FRAMING_NONE ? FRAMING_NONE : FRAMING_MEMORY,
		.data = record->tail,
		.size = record->tail_size,
		.restart = fixed.flags & TTR_TRACE_RESTART,
		.tid = fixed.tid,
		.span = { fixed.time_start, record->time, reader->held, reader->losses },
	};
	if (fixed.tid == TTR_NONE)
		item->chunk.tids = capture_switches_threads(&reader->switches, record);
	return CAPTURE_ITEM;
}

static enum gap_reason reason_of(u32 number)
{
	static const struct {
		enum ttr_gap_reason number;
		enum gap_reason reason;
	} reasons[] = {
		{ TTR_GAP_WRAP, GAP_WRAP },
		{ TTR_GAP_RING_FULL, GAP_RING_FULL },
		{ TTR_GAP_OVERFLOW, GAP_OVERFLOW },
		{ TTR_GAP_POWER_DOWN, GAP_POWER_DOWN },
		{ TTR_GAP_SINK_ERROR, GAP_SINK_ERROR },
		{ TTR_GAP_PAUSED, GAP_PAUSED },
		{ TTR_GAP_SIDEBAND_LOST, GAP_SIDEBAND_LOST },
		{ TTR_GAP_CODE_REPLACED, GAP_CODE_REPLACED },
		{ TTR_GAP_NO_SOURCE, GAP_NO_SOURCE },
		{ TTR_GAP_PRIVILEGED, GAP_PRIVILEGED },
		{ TTR_GAP_STOPPED, GAP_STOPPED },
		{ TTR_GAP_OUTLIVED, GAP_OUTLIVED },
		{ TTR_GAP_SAMPLES_LOST, GAP_SAMPLES_LOST },
		{ TTR_GAP_SINK_FULL, GAP_SINK_FULL },
		{ TTR_GAP_SHARED_SINK, GAP_SHARED_SINK },
		{ TTR_GAP_SWAP, GAP_SWAP },
		{ TTR_GAP_NO_MEMORY, GAP_NO_MEMORY },
		{ TTR_GAP_GUEST, GAP_GUEST },
		{ TTR_GAP_COLLISION, GAP_COLLISION },
	};

	for (size_t i = 0; i < ARRAY_SIZE(reasons); i++)
		if (reasons[i].number == number)
			return reasons[i].reason;
	return GAP_OTHER;
}

static enum capture_result read_gap(struct capture_reader *reader, const struct record *record,
				    struct input_item *item)
{
	struct ttr_gap fixed = record_fixed(record, struct ttr_gap);

	/* Lost context switches are a gap only if the trace turns out to need them. */
	if (fixed.reason == TTR_GAP_SWITCHES) {
		capture_switches_lose(&reader->switches, record);
		return CAPTURE_OK;
	}
	reader->losses += fixed.reason != TTR_GAP_SWAP && fixed.reason != TTR_GAP_SAMPLES_LOST;
	if (fixed.reason == TTR_GAP_SINK_FULL)
		reader->segments_to_loss = 2;
	item->kind = ITEM_GAP;
	item->gap = (struct gap){
		.reason = reason_of(fixed.reason),
		.cpu = max(fixed.cpu, NO_CPU),
		.bytes = fixed.bytes,
		.samples = fixed.samples,
		.time_start = fixed.time_start,
		.time_end = record->time,
	};
	return CAPTURE_ITEM;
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

static void read_function(struct input *input, const struct record *record)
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

static enum trigger_kind trigger_kind_of(u32 kind)
{
	static const enum trigger_kind kinds[] = {
		[TTR_TRIGGER_CRASH] = TRIGGER_CRASH,	   [TTR_TRIGGER_EXIT] = TRIGGER_EXIT,
		[TTR_TRIGGER_SIGNAL] = TRIGGER_SIGNAL,	   [TTR_TRIGGER_ENTRY] = TRIGGER_ENTRY,
		[TTR_TRIGGER_DURATION] = TRIGGER_DURATION,
	};

	return kind && kind < ARRAY_SIZE(kinds) ? kinds[kind] : TRIGGER_OTHER;
}

static enum capture_result read_trigger(struct input *input, const struct record *record)
{
	struct ttr_trigger fixed = record_fixed(record, struct ttr_trigger);
	struct trigger *trigger = &input->trigger;

	if (trigger->kind || record->tail_size % sizeof(u64))
		return CAPTURE_DAMAGED;
	*trigger = (struct trigger){
		.kind = trigger_kind_of(fixed.kind),
		.time = record->time,
		.pid = fixed.pid,
		.tid = fixed.tid,
		.signal = fixed.signal,
		.has_fault_address = fixed.flags & TTR_TRIGGER_FAULT_ADDRESS,
		.fault_address = fixed.address,
		.duration = fixed.duration,
		.limit = fixed.limit,
		.runs_on = fixed.flags & TTR_TRIGGER_RUNS_ON,
		.unfinished = fixed.flags & TTR_TRIGGER_UNFINISHED,
		.kept = fixed.kept,
		.overwritten = fixed.overwritten,
	};
	for (size_t at = 0; at < record->tail_size; at += sizeof(u64))
		vec_push(&trigger->chain, load_le64((const u8 *)record->tail + at));
	if (trigger->kind == TRIGGER_DURATION && fixed.address)
		trigger->function = fixed.address;
	else if (trigger->chain.count)
		trigger->function = trigger->chain.at[0];
	if (trigger->overwritten)
		notify(input->options->notice,
		       "%s is a flight recording: it holds the last %" PRIu64 " of %" PRIu64
		       " bytes of trace",
		       input->path, trigger->kept, trigger->kept + trigger->overwritten);
	return CAPTURE_OK;
}

static enum capture_result read_probe(struct input *input, const struct record *record)
{
	struct ttr_probe fixed = record_fixed(record, struct ttr_probe);
	const struct capture_reader *reader = input->reader;
	const struct image *image = capture_images_find(&reader->images, fixed.image);

	if (!image || input->probes.count == TTR_PROBES_MAX)
		return CAPTURE_DAMAGED;
	vec_push(&input->probes, (struct probe_site){ image, fixed.offset });
	input->probed = true;
	return CAPTURE_OK;
}

static enum capture_result read_record(struct input *input, const struct record *record,
				       struct input_item *item, struct error *err)
{
	struct capture_reader *reader = input->reader;

	switch (record->type & ~TTR_REQUIRED) {
	case TTR_SOURCE:
		if (input->traceless)
			return CAPTURE_DAMAGED;
		input->has_trace = true;
		return read_source(reader, record, item, err);
	case TTR_TRACE:
		if (input->traceless)
			return CAPTURE_DAMAGED;
		if (!reader->has_trace && reader->has_timestamps && !input->clock.known)
			calibrate(input);
		return read_trace(reader, record, item, err);
	case TTR_GAP:
		return read_gap(reader, record, item);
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
			read_function(input, record);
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
		read_clock(input, record);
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
		return reader->is_open ? CAPTURE_DAMAGED : read_trigger(input, record);
	case TTR_PROBE:
		return reader->is_open ? CAPTURE_DAMAGED : read_probe(input, record);
	case TTR_FOUND_PROBE:
		/* If a probe is ignored here, each of its hits becomes a gap. */
		if ((reader->is_open && !input->probed) || input->probes.count == TTR_PROBES_MAX)
			break;
		return read_probe(input, record);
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
	return read_record(input, &record, item, err);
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
		read_function(input, record);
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
	reader->start = input->total ? ftello(input->probe.file) : -1;
	reader->has_functions = flags & TTR_END_LATE_RECORDS;
	if (reader->has_functions)
		read_ahead(input, take_late_record, input);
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
