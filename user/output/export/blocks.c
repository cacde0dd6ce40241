// SPDX-License-Identifier: MIT
/* The `blocks` export: a line for each distinct range of instructions. */
#include "output/export/export.h"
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

int blocks_export(struct export_job *job, struct error *err)
{
	struct profile *profile = &job->results->profile;
	struct range_count block;
	struct printer printer;

	profile->as_traced = true;
	if (results_read(job->results, RESULTS_PROFILE, err))
		return -1;
	printer_init(&printer, job->out);
	for (size_t next = 0; profile_next_block(profile, &next, &block);)
		write_line(&printer, &block);
	printer_flush(&printer);
	return profile->instructions > 0;
}
