/* SPDX-License-Identifier: MIT */
/* Text in bulk. printf() would cost many times what decoding does. */
#ifndef OUTPUT_PRINTER_H
#define OUTPUT_PRINTER_H

#include <stdio.h>

#include "base/types.h"

#define PRINTER_SIZE (64 * KIB)
/* What may be added between calls of printer_room(), in numbers and short words. */
#define PRINTER_SLACK 512

struct printer {
	FILE *file;
	bool failed;
	char *at;
	char buffer[PRINTER_SIZE + PRINTER_SLACK];
};

void printer_init(struct printer *printer, FILE *file);
void printer_flush(struct printer *printer);

/* The place to go on from. Store it back with printer_end_line() or in @at. */
static inline char *printer_room(struct printer *printer)
{
	if (unlikely(printer->at >= printer->buffer + PRINTER_SIZE))
		printer_flush(printer);
	return printer->at;
}

static inline void printer_end_line(struct printer *printer, char *at)
{
	*at++ = '\n';
	printer->at = at;
}

/* Text of any length. Afterwards there is PRINTER_SLACK again. */
static inline char *put_text(struct printer *printer, char *at, const char *text, size_t length)
{
	if (likely(at + length <= printer->buffer + PRINTER_SIZE))
		return mempcpy(at, text, length);
	printer->at = at;
	printer_flush(printer);
	fwrite(text, 1, length, printer->file);
	return printer->at;
}

/* Eight digits, the first in the low byte. */
static inline u64 hex_digits(u32 value)
{
	u64 digits = value;

	digits = (digits | digits << 16) & 0x0000ffff0000ffff;
	digits = (digits | digits << 8) & 0x00ff00ff00ff00ff;
	digits = __builtin_bswap64((digits | digits << 4) & 0x0f0f0f0f0f0f0f0f);
	return digits + 0x3030303030303030 +
	       ((digits + 0x0606060606060606) >> 4 & 0x0101010101010101) * ('a' - '9' - 1);
}

static inline char *put_hex(char *at, u64 value)
{
	unsigned int count = (67 - __builtin_clzll(value | 1)) / 4;

	value <<= 64 - 4 * count;
	store_le64(at, hex_digits(value >> 32));
	if (count > 8)
		store_le64(at + 8, hex_digits(value));
	return at + count;
}

/* With leading zeros, if it has fewer than @width digits. */
char *put_padded(char *at, u64 value, unsigned int width);

static inline char *put_decimal(char *at, u64 value)
{
	if (value >= 10)
		return put_padded(at, value, 1);
	*at = '0' + value;
	return at + 1;
}

#endif
