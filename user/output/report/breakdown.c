// SPDX-License-Identifier: MIT
#include "output/report/report.h"

#include "output/columns.h"

struct shown {
	const struct breakdown *breakdown;
	enum time_unit unit;
};

static void add_rows(struct columns *columns, const void *context)
{
	const struct shown *shown = context;
	const struct breakdown_row *whole = shown->breakdown->rows.at;
	bool timed = shown->unit != UNIT_INSTRUCTIONS;

	cell(columns, "Share");
	if (timed)
		cell(columns, shown->unit == UNIT_TICKS ? "Ticks" : "Nanoseconds");
	cell(columns, "Instructions");
	cell(columns, "Calls");
	cell_last(columns, "Function");
	vec_for_each(row, &shown->breakdown->rows) {
		/* A board's timestamp counter may not be running. */
		if (whole->duration)
			cell_share(columns, row->duration, whole->duration);
		else
			cell_share(columns, row->instructions, whole->instructions);
		if (timed)
			cell_count(columns, row->duration);
		cell_count(columns, row->instructions);
		cell_count(columns, row->calls);
		cell_function(columns, row->depth, row->function);
	}
}

void breakdown_write_text(FILE *out, const struct breakdown *breakdown, enum time_unit unit)
{
	columns_write(out, add_rows, &(struct shown){ breakdown, unit });
	if (breakdown->abridged)
		fputs("There were too many call paths to keep, so some count only in their callers.\n",
		      out);
	time_split_write_text(out, breakdown);
}

#if HAVE_JANSSON

#include "output/json.h"

static json_t *row_to_json(const struct breakdown_row *row)
{
	const struct function *flat = row->function->whole->flat;

	return JSON_OBJECT({ "name", json_text(flat ? function_name(flat) : NULL) },
			   { "image", json_text(row->function->image->name) },
			   { "address", flat ? json_address(flat->address) : json_null() },
			   { "total_instructions", json_count(row->instructions) },
			   { "calls", json_count(row->calls) },
			   { "duration", json_count(row->duration) },
			   { "depth", json_count(row->depth) });
}

json_t *breakdown_to_json(const struct breakdown *breakdown)
{
	return breakdown ? JSON_ARRAY(row, &breakdown->rows, row_to_json(row)) : NULL;
}

#endif
