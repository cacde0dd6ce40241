/* SPDX-License-Identifier: MIT */
/*
 * The page's long lists go into strings, which are many times faster to make than JSON's own
 * values. records() in page/common.js reads them back. Only for builds with HAVE_JANSSON.
 */
#ifndef OUTPUT_HTML_RECORDS_H
#define OUTPUT_HTML_RECORDS_H

#include "output/json.h"

typedef VEC(char) records_t;

/* Appends a record of numbers. */
#define records_add(records, ...)                                  \
	records_add_numbers(records, (const s64[]){ __VA_ARGS__ }, \
			    ARRAY_SIZE(((const s64[]){ __VA_ARGS__ })))
void records_add_numbers(records_t *records, const s64 *numbers, size_t count);
/* Appends @text, which has been through text_clean(), as a line. */
void records_add_line(records_t *records, const char *text);
/* Frees @records. */
json_t *records_to_json(records_t *records);

#endif
