// SPDX-License-Identifier: MIT
#include "output/export/blocks.h"

#include "output/printer.h"

static void write_line(struct printer *printer, const struct range_count *range)
{
	const char *name = range->mapping->image->name;
	char *at = put_hex(printer_room(printer), range->start);

	*at++ = ' ';
	at = put_hex(at, range->end);
	*at++ = ' ';
	at = put_decimal(at, range->executed);
	*at++ = ' ';
	at = put_decimal(at, range->taken);
	*at++ = ' ';
	printer_end_line(printer, put_text(printer, at, name, strlen(name)));
}

void blocks_write(FILE *file, const struct profile *profile)
{
	struct range_count block;
	struct printer printer;

	printer_init(&printer, file);
	for (size_t next = 0; profile_next_block(profile, &next, &block);)
		write_line(&printer, &block);
	printer_flush(&printer);
}
