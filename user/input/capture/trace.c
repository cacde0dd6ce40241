// SPDX-License-Identifier: MIT
/* Reads a capture's records of trace: its sources, its clock, its segments and its gaps. */
#include "input/capture/calibration.h"
#include "input/capture/reader.h"

#define BUFFERS_MAX 4096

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

enum capture_result capture_read_source(struct input *input, const struct record *record,
					struct input_item *item, struct error *err)
{
	struct capture_reader *reader = input->reader;
	enum capture_result result;

	if (input->traceless)
		return CAPTURE_DAMAGED;
	input->has_trace = true;
	result = parse_source(record, item, err);
	if (result == CAPTURE_ITEM) {
		reader->has_timestamps |= source_has_timestamps(&item->source);
		capture_switches_source(&reader->switches, &item->source);
	}
	return result;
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

	capture_stream_scan(&reader->stream, take_for_calibration, calibration);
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
void capture_read_clock(struct input *input, const struct record *record)
{
	struct ttr_clock fixed = record_fixed(record, struct ttr_clock);
	struct capture_reader *reader = input->reader;

	if (input->clock.known || reader->has_trace || !fixed.frequency)
		return;
	reader->counter = trace_clock_of(fixed.frequency, fixed.counter, record->time);
	if (fixed.flags & TTR_CLOCK_IN_TRACE)
		input->clock = reader->counter;
}

enum capture_result capture_read_trace(struct input *input, const struct record *record,
				       struct input_item *item, struct error *err)
{
	struct ttr_trace fixed = record_fixed(record, struct ttr_trace);
	struct capture_reader *reader = input->reader;

	if (input->traceless)
		return CAPTURE_DAMAGED;
	if (!reader->has_trace && reader->has_timestamps && !input->clock.known)
		calibrate(input);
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

enum capture_result capture_read_gap(struct input *input, const struct record *record,
				     struct input_item *item)
{
	struct ttr_gap fixed = record_fixed(record, struct ttr_gap);
	struct capture_reader *reader = input->reader;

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
