/* SPDX-License-Identifier: MIT */
/* Fast buffered output for listings. printf() would cost many times more than decoding. */
#ifndef OUTPUT_PRINTER_H
#define OUTPUT_PRINTER_H

#include <stdio.h>

#include "base/types.h"

#define PRINTER_SIZE (64 * KIB)
/* The number of bytes that may be added after each call of printer_room(). */
#define PRINTER_SLACK 512

struct printer {
	FILE *file;
	bool failed;
	u64 flushes;
	char *at;
	char buffer[PRINTER_SIZE + PRINTER_SLACK];
};

void printer_init(struct printer *printer, FILE *file);
void printer_flush(struct printer *printer);

/* Returns where to write next. Store the new position with printer_end_line(), or in @at. */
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

/* Appends text of any length. PRINTER_SLACK bytes are free again afterwards. */
static inline char *put_text(struct printer *printer, char *at, const char *text, size_t length)
{
	if (likely(at + length <= printer->buffer + PRINTER_SIZE))
		return mempcpy(at, text, length);
	printer->at = at;
	printer_flush(printer);
	fwrite(text, 1, length, printer->file);
	return printer->at;
}

#define ASCII_ZEROS 0x3030303030303030

/* Eight digits, the first in the low byte. */
static inline u64 hex_digits(u32 value)
{
	u64 digits = value;

	digits = (digits | digits << 16) & 0x0000ffff0000ffff;
	digits = (digits | digits << 8) & 0x00ff00ff00ff00ff;
	digits = __builtin_bswap64((digits | digits << 4) & 0x0f0f0f0f0f0f0f0f);
	return digits + ASCII_ZEROS +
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

#define DECIMAL_GROUP 100000000

/* Eight digits as numbers, the first in the low byte. Each step halves every field at once. */
static inline u64 decimal_digits(u32 value)
{
	u64 fours = value / 10000 | (u64)(value % 10000) << 32;
	u64 hundreds = fours * 10486 >> 20 & 0x0000007f0000007f;
	u64 twos = hundreds | (fours - 100 * hundreds) << 16;
	u64 tens = twos * 103 >> 10 & 0x000f000f000f000f;

	return tens | (twos - 10 * tens) << 8;
}

/* With leading zeros. */
static inline char *put_eight_digits(char *at, u32 value)
{
	store_le64(at, decimal_digits(value) + ASCII_ZEROS);
	return at + 8;
}

char *put_long_decimal(char *at, u64 value);

static inline char *put_decimal(char *at, u64 value)
{
	unsigned int zeros;
	u64 digits;

	if (unlikely(value >= DECIMAL_GROUP))
		return put_long_decimal(at, value);
	digits = decimal_digits(value);
	zeros = __builtin_ctzll(digits | BIT(56)) / 8;
	store_le64(at, (digits + ASCII_ZEROS) >> 8 * zeros);
	return at + 8 - zeros;
}

#endif
