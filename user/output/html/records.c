// SPDX-License-Identifier: MIT
#include "output/printer.h"

#if HAVE_JANSSON
#include "output/html/records.h"

void records_add_numbers(records_t *records, const s64 *numbers, size_t count)
{
	char *at = vec_reserve(records, count * sizeof(",-9223372036854775808") + sizeof(u64));

	for (size_t i = 0; i < count; i++) {
		if (at != records->at)
			*at++ = ',';
		if (numbers[i] < 0)
			*at++ = '-';
		at = put_decimal(at, numbers[i] < 0 ? -(u64)numbers[i] : (u64)numbers[i]);
	}
	records->count = at - records->at;
}

void records_add_line(records_t *records, const char *text)
{
	vec_append(records, text, strlen(text));
	vec_push(records, '\n');
}

json_t *records_to_json(records_t *records)
{
	json_t *string = json_stringn_nocheck(records->at ?: "", records->count);

	vec_free(records);
	return string;
}
#endif
