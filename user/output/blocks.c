// SPDX-License-Identifier: MIT
#include "output/blocks.h"

#include "output/printer.h"

static bool same_line(const struct range_count *a, const struct range_count *b)
{
	return a->start == b->start && a->end == b->end &&
	       !strcmp(a->mapping->image->name, b->mapping->image->name);
}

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
	const struct range_count *ranges = profile->ranges.at;
	struct printer printer;

	printer_init(&printer, file);
	for (size_t i = 0; i < profile->ranges.count;) {
		struct range_count sum = ranges[i];

		while (++i < profile->ranges.count && same_line(&sum, &ranges[i])) {
			sum.executed += ranges[i].executed;
			sum.taken += ranges[i].taken;
		}
		write_line(&printer, &sum);
	}
	printer_flush(&printer);
}
