// SPDX-License-Identifier: MIT
#include "decode/decode.h"
#include "output/listing/listing.h"

static bool write_packet(void *context, const struct source *source, u64 offset, const char *text)
{
	struct trace_output *out = context;
	char *at = put_hex(printer_room(&out->printer), source->trace_id);

	*at++ = ' ';
	at = put_decimal(at, offset);
	*at++ = ' ';
	printer_end_line(&out->printer, put_text(&out->printer, at, text, strlen(text)));
	out->decoded = true;
	return !out->printer.failed;
}

static void note_gap(void *context, const struct gap *gap)
{
	const struct trace_output *out = context;

	losses_add(out->pass->losses, gap);
}

int packets_write(struct trace_output *out, struct error *err)
{
	return decode_packets(out->pass->input,
			      &(struct packet_sink){ write_packet, note_gap, out }, err);
}
