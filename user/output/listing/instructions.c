// SPDX-License-Identifier: MIT
#include "output/disassembly/insn_text.h"
#include "output/listing/listing.h"

#define TEXT_BITS 15

/* Disassembly takes a microsecond, and most instructions run many times. */
struct known_insn {
	u64 pc;
	u8 bytes[4];
	enum isa isa;
	u8 size;
	char text[INSN_TEXT_MAX];
};

struct instructions {
	struct trace_output *out;
	struct llvm *llvm;
	struct known_insn recent[1 << TEXT_BITS];
};

static const struct known_insn *insn_at(struct instructions *listing, const struct code *code,
					u64 pc)
{
	struct known_insn *known = &listing->recent[bits(pc, TEXT_BITS + 1, 2)];
	struct known_insn wanted = { .pc = pc, .isa = code_isa(code, pc) };
	struct insn insn;

	code_read(code, pc & ~THUMB, wanted.bytes, sizeof(wanted.bytes));
	if (known->size && !memcmp(known, &wanted, offsetof(struct known_insn, size)))
		return known;
	code_insn(code, pc, &insn);
	*known = wanted;
	known->size = insn.size;
	insn_text(listing->llvm, known->isa, known->bytes, pc & ~THUMB, &insn, known->text);
	return known;
}

static void write_range(struct instructions *listing, const struct event *event)
{
	const struct block *block = event->block;
	struct trace_output *out = listing->out;
	struct track earlier = *event->track;
	const struct known_insn *insn;

	/* The timestamp belongs to the last instruction of the range. */
	earlier.time_quality = min(earlier.time_quality, TIME_INTERPOLATED);
	for (u64 address = block_start(block); address < block_end(block); address += insn->size) {
		const struct track *track = address == block_last(block) ? event->track : &earlier;
		char *at;

		insn = insn_at(listing, block->code, address | (block->pc & THUMB));
		if (out->narrows && !trace_output_wants(out, block->code, address))
			continue;
		at = put_track(out, put_hex(printer_room(&out->printer), address), track);
		at = stpcpy(put_label(out, at, block->code, address), ": ");
		trace_output_end_line(out, stpcpy(at, insn->text), track);
	}
}

static char *put_gap(char *at, const struct gap *gap)
{
	at += sprintf(at, "gap %s", gap_text(gap->reason)->name);
	return gap->has_address ? at + sprintf(at, " at %" PRIx64, gap->address) : at;
}

static char *put_remark(char *at, const struct event *event)
{
	static const char *const transactions[] = { "starts", "commits", "fails and is undone" };

	switch (event->kind) {
	case EVENT_GAP:
		return put_gap(at, event->gap);
	case EVENT_EXCEPTION:
		return at + sprintf(at, "exception %#x", event->number);
	case EVENT_SIGNAL:
		return at + sprintf(at, "event %#x", event->number);
	case EVENT_INSTRUMENTATION:
		return at +
		       sprintf(at, "instrumentation EL%u %#" PRIx64, event->number, event->value);
	case EVENT_TRANSACTION:
		return at + sprintf(at, "transaction %s", transactions[event->number]);
	default:
		return NULL;
	}
}

static void write_remark(struct trace_output *out, const struct event *event)
{
	char text[PRINTER_SLACK / 2], *at;

	if (!put_remark(text, event))
		return;
	/* Gaps pass these filters, since they may hide any function or line. */
	if (event->kind != EVENT_GAP && (out->options->functions.count || out->options->line.file))
		return;
	at = stpcpy(printer_room(&out->printer), "#");
	at = event->track ? put_track(out, at, event->track) : stpcpy(at, " - - - -");
	printer_end_line(&out->printer, stpcpy(stpcpy(at, " "), text));
}

static void take_event(void *context, const struct event *event)
{
	struct instructions *listing = context;

	if (event->kind != EVENT_RANGE)
		write_remark(listing->out, event);
	else if (!event->suspect)
		write_range(listing, event);
}

int instructions_write(struct trace_output *out, struct error *err)
{
	struct instructions *listing = xnew(struct instructions);
	int ret;

	listing->out = out;
	listing->llvm = insn_text_open(out->pass->input->options->notice);
	ret = trace_output_run(
		out, (struct analysis){ TRACE_EVENTS, take_event, .context = listing }, err);
	llvm_close(listing->llvm);
	free(listing);
	return ret;
}
