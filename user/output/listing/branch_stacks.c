// SPDX-License-Identifier: MIT
/* Lists the branch records of samples as they were recorded, with no need of the code. */
#include "output/listing/listing.h"

struct stack_listing {
	struct trace_output *out;
	u64 samples; /* that had records */
};

static const char *outcome_name(u32 flags)
{
	return flags & BRANCH_MISPREDICTED ? "mispredicted" :
	       flags & BRANCH_PREDICTED	   ? "predicted" :
					     "-";
}

static void write_record(struct stack_listing *listing, const struct sample *sample,
			 const struct branch_record *record, const struct code *code)
{
	struct trace_output *out = listing->out;
	char *at = put_decimal(printer_room(&out->printer), listing->samples);

	at = put_hex(stpcpy(at, " "), record->from);
	at = put_hex(stpcpy(at, " "), record->to);
	at = stpcpy(at, record->flags & BRANCH_NOT_TAKEN ? " not-taken " :
			record->flags & BRANCH_EXCEPTION ? " exception " :
							   " taken ");
	at = stpcpy(stpcpy(at, outcome_name(record->flags)), " ");
	at = sample->time ? put_time(at, sample->time, true) : stpcpy(at, "-");
	at = put_column(at, record->cycles, record->cycles);
	at = put_column(at, sample->cpu != NO_CPU, (u32)sample->cpu);
	at = put_column(at, sample->tid != NO_TID, (u32)sample->tid);
	at = stpcpy(put_label(out, at, code, record->from), " =>");
	printer_end_line(&out->printer, put_label(out, at, code, record->to));
}

static void write_sample(void *context, const struct event *event)
{
	const struct sample *sample = event->sample;
	const struct code code = { .spaces = { sample->view.user, sample->view.kernel } };
	struct stack_listing *listing = context;
	size_t count = sample->branch_count;

	/* SPE's last entry may be only the target of an earlier branch. */
	count -= sample->operation && count && !sample->branches[count - 1].from;
	listing->samples += count > 0;
	for (size_t i = count; i--;) {
		const struct branch_record *record = &sample->branches[i];

		if (trace_output_wants(listing->out, &code, record->from) ||
		    trace_output_wants(listing->out, &code, record->to))
			write_record(listing, sample, record, &code);
	}
}

int branch_stacks_write(struct trace_output *out, struct error *err)
{
	struct stack_listing listing = { .out = out };

	if (trace_output_run(
		    out, (struct analysis){ BIT(EVENT_SAMPLE), write_sample, .context = &listing },
		    err))
		return -1;
	out->decoded = true;
	if (listing.samples)
		return 0;
	return fail(
		err,
		"%s has no branch records: record with `tracetool sample -b` or `perf record -b`",
		out->pass->input->path);
}
