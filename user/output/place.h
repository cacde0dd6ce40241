/* SPDX-License-Identifier: MIT */
/* An address in JSON, with its function and its source line. Only for builds with HAVE_JANSSON. */
#ifndef OUTPUT_PLACE_H
#define OUTPUT_PLACE_H

#include "analysis/location.h"
#include "output/json.h"

/* @returns is as for location_line(). */
static inline json_t *place_to_json(const struct location *place, bool returns)
{
	const struct source_line *line = location_line(place, returns);
	u64 start = place->symbol ? place->symbol->start : 0;

	return JSON_OBJECT(
		{ "address", json_address(place->address) },
		{ "function", json_text(place->symbol ? symbol_name(place->symbol) : NULL) },
		{ "offset", place->image ? json_address(place->offset - start) : NULL },
		{ "image", json_text(place->image ? place->image->name : NULL) },
		{ "file", line ? json_text(line->file) : NULL },
		{ "line", line ? json_count(line->number) : NULL });
}

#endif
