// SPDX-License-Identifier: MIT
#include "output/listing/listing.h"

static void write_range(void *context, const struct event *event)
{
	struct trace_output *out = context;
	const struct block *block = event->block;
	char *at;

	if (out->narrows && !trace_output_wants(out, block->code, block_start(block)))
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
	printer_end_line(&out->printer, event->suspect ? stpcpy(at, " ?") : at);
}

int ranges_write(struct trace_output *out, struct error *err)
{
	return trace_output_run(
		out, (struct analysis){ BIT(EVENT_RANGE), write_range, .context = out }, err);
}
