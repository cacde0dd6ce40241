// SPDX-License-Identifier: MIT
#include "output/listing/listing.h"

/* A range is in the function that it begins in, and on the lines of all its instructions. */
static bool is_wanted(struct trace_output *out, const struct block *block)
{
	u64 end = out->options->line.file ? block_end(block) : block_start(block) + 1;

	for (u64 at = block_start(block); at < end; at += block->pc & THUMB ? 2 : 4)
		if (trace_output_wants(out, block->code, at))
			return true;
	return false;
}

static void write_range(void *context, const struct event *event)
{
	struct trace_output *out = context;
	const struct block *block = event->block;
	char *at;

	if (out->narrows && !is_wanted(out, block))
		return;
	at = put_hex(printer_room(&out->printer), event->track->source->trace_id);
	*at++ = ' ';
	at = put_hex(at, block_start(block));
	*at++ = ' ';
	at = put_hex(at, block_end(block));
	*at++ = ' ';
	at = put_decimal(at, block->instructions);
	*at++ = ' ';
	*at++ = event->taken ? 'E' : 'N';
	trace_output_end_line(out, event->suspect ? stpcpy(at, " ?") : at, event->track);
}

int ranges_write(struct trace_output *out, struct error *err)
{
	return trace_output_run(
		out, (struct analysis){ BIT(EVENT_RANGE), write_range, .context = out }, err);
}
