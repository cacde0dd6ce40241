/* SPDX-License-Identifier: MIT */
/* Sanitises and splits text, and parses numbers, sizes and durations. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/types.h"

/*
 * Replaces control characters and invalid UTF-8 with '?', in place, and returns @text. Names
 * from an input pass through here as they are stored, so that any output can print them.
 */
char *text_clean(char *text);

/*
 * Converts a file's bytes to UTF-8 with no byte-order mark, to free(). The result is terminated,
 * but may also have zeros among its @length bytes. Returns NULL for invalid UTF-16.
 */
char *text_of_file(const void *bytes, size_t size, size_t *length);

/* Cuts off the white space at the end of @text, and returns what follows its indentation. */
char *text_trim(char *text);
/* Like strsep() for lines, which end with LF, CRLF or CR. *@rest must not be NULL. */
char *text_take_line(char **rest);

/* Parses all of @text as a number, in decimal or with 0x. */
bool text_to_number(const char *text, u64 *value);
/* Like text_to_number(), with an optional suffix K, M or G. */
bool text_to_size(const char *text, u64 *bytes);
/* Parses a positive decimal with a unit of ns, us, ms, s (the default), m or h. */
bool text_to_duration(const char *text, u64 *ns);

#endif
