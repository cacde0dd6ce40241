// SPDX-License-Identifier: MIT
#include "input/capture/spe.h"

static void note_epoch(struct capture_spe *spe, const struct machine *machine, u64 time)
{
	const struct dated_epoch last = *vec_last(&spe->epochs);

	if (machine_epoch(machine) != last.epoch)
		vec_push(&spe->epochs,
			 (struct dated_epoch){ max(time, last.time), machine_epoch(machine) });
}

void capture_spe_advance(struct capture_spe *spe, struct generated *generated, u64 time)
{
	if (!spe->epochs.count)
		return;
	note_epoch(spe, generated->machine, spe->last_time);
	/* A function that is named at the time of a fork is the child's, and must wait for it. */
	while (time && generated_is_due(generated, time - 1)) {
		u64 loaded = generated_next_time(generated);

		generated_advance(generated, loaded);
		note_epoch(spe, generated->machine, loaded);
	}
	spe->last_time = time;
}

bool capture_spe_begin(struct capture_spe *spe, const struct input *input,
		       const struct record *record)
{
	const u8 *data = record->tail;

	spe->fixed = record_fixed(record, struct ttr_spe);
	if (spe->fixed.event >= input->sampled_events.count)
		return false;
	if (!spe->epochs.count)
		vec_push(&spe->epochs, (struct dated_epoch){ 0, machine_epoch(input->machine) });
	spe->sources = spe_sources_of(spe->fixed.midr);
	spe->parser = (struct spe_parser){ data, data + record->tail_size,
					   .end_offset = spe->fixed.offset + record->tail_size };
	return true;
}

static u64 epoch_at(const struct capture_spe *spe, u64 time)
{
	return spe->epochs.at[vec_partition(&spe->epochs, each, each->time <= time) - 1].epoch;
}

static void give_sample(struct capture_spe *spe, struct input_item *item)
{
	const struct ttr_spe *fixed = &spe->fixed;
	u64 time = ttr_spe_time(fixed, spe->given.operation.fields[FIELD_TIMESTAMP]);

	item->kind = ITEM_SAMPLE;
	item->sample = (struct sample){ .event = fixed->event,
					.cpu = max(fixed->cpu, NO_CPU),
					.pid = fixed->pid,
					.tid = fixed->tid,
					.time = time,
					.period = fixed->period,
					.epoch = time ? epoch_at(spe, time) : 0 };
	if (fixed->flags & TTR_SPE_FILTERED)
		item->sample.branch_coverage = BRANCHES_FILTERED;
	spe_sample_fill(&item->sample, &spe->given, spe->sources);
	spe->unattributed += fixed->pid == TTR_NONE && !item->sample.kernel;
}

bool capture_spe_next(struct capture_spe *spe, struct input_item *item)
{
	struct gap gap = { .cpu = max(spe->fixed.cpu, NO_CPU) };

	if (spe_next(&spe->parser, &spe->given.operation)) {
		give_sample(spe, item);
		return true;
	}
	spe_drop_rest(&spe->parser);
	if (spe->parser.skipped) {
		gap.reason = GAP_BAD_RECORD;
		swap(gap.bytes, spe->parser.skipped);
	} else if (spe->unattributed) {
		gap.reason = GAP_UNATTRIBUTED;
		swap(gap.samples, spe->unattributed);
	} else {
		return false;
	}
	*item = (struct input_item){ ITEM_GAP, .gap = gap };
	return true;
}

void capture_spe_free(struct capture_spe *spe)
{
	vec_free(&spe->epochs);
}
