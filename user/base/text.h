/* SPDX-License-Identifier: MIT */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/types.h"

/*
 * Replaces control characters and invalid UTF-8 with '?', in place, and returns @text. Names
 * from an input pass through here as they are stored, so that any output can print them.
 */
char *text_clean(char *text);

/*
 * A file's bytes as UTF-8 with no byte-order mark, for free(). A zero follows its @length bytes,
 * which may hold others. NULL if it is marked as UTF-16 and is not.
 */
char *text_of_file(const void *bytes, size_t size, size_t *length);

/* A whole decimal or 0x number. */
bool text_to_number(const char *text, u64 *value);
/* The same, with an optional K, M or G. */
bool text_to_size(const char *text, u64 *bytes);
/* A positive number, perhaps with a fraction, of ns, us, ms, s, m or h. The default is s. */
bool text_to_duration(const char *text, u64 *ns);

#endif
