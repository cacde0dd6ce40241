// SPDX-License-Identifier: MIT
/* Reads the records of a flight recording's trigger, and of the probes that it set. */
#include "input/capture/reader.h"

static enum trigger_kind trigger_kind_of(u32 kind)
{
	static const enum trigger_kind kinds[] = {
		[TTR_TRIGGER_CRASH] = TRIGGER_CRASH,	   [TTR_TRIGGER_EXIT] = TRIGGER_EXIT,
		[TTR_TRIGGER_SIGNAL] = TRIGGER_SIGNAL,	   [TTR_TRIGGER_ENTRY] = TRIGGER_ENTRY,
		[TTR_TRIGGER_DURATION] = TRIGGER_DURATION,
	};

	return kind && kind < ARRAY_SIZE(kinds) ? kinds[kind] : TRIGGER_OTHER;
}

enum capture_result capture_read_trigger(struct input *input, const struct record *record)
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

enum capture_result capture_read_probe(struct input *input, const struct record *record)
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
