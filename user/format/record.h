/* SPDX-License-Identifier: MIT */
#ifndef FORMAT_RECORD_H
#define FORMAT_RECORD_H

#include "format/ttr.h"

/* A record in memory. It owns nothing. */
struct record {
	u16 type;
	u64 time;
	const void *fixed, *tail;
	size_t fixed_size, tail_size;
};

/* @part points to the fixed part. Initialisers of the tail may follow. */
#define RECORD(kind, when, part, ...)                     \
	(&(struct record){ .type = (kind),                \
			   .time = (when),                \
			   .fixed = (part),               \
			   .fixed_size = sizeof(*(part)), \
			   __VA_ARGS__ })

/* One allocation that holds both parts too, for free(). */
struct record *record_copy(const struct record *record);

/* The header, with its checksum, of @record when it stands at @offset in the file. */
struct ttr_header record_header(const struct record *record, u64 offset);
/* The start of a file of @version. */
struct ttr_file_header record_file_header(u32 version);

/* Copies the fixed part, which may be of an older or a newer size: what it lacks is zero. */
void record_read_fixed(const struct record *record, void *fixed, size_t size);

#define record_fixed(record, type)                                  \
	({                                                          \
		type fixed_;                                        \
                                                                    \
		record_read_fixed(record, &fixed_, sizeof(fixed_)); \
		fixed_;                                             \
	})

#endif
