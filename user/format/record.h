/* SPDX-License-Identifier: MIT */
/* Records of a capture file in memory, and their headers and checksums. */
#ifndef FORMAT_RECORD_H
#define FORMAT_RECORD_H

#include "format/ttr.h"

/* A record in memory. It does not own the data that it points to. */
struct record {
	u16 type;
	u64 time;
	const void *fixed, *tail;
	size_t fixed_size, tail_size;
};

/* @part points to the fixed part. Initialisers for the tail may follow. */
#define RECORD(kind, when, part, ...)                     \
	(&(struct record){ .type = (kind),                \
			   .time = (when),                \
			   .fixed = (part),               \
			   .fixed_size = sizeof(*(part)), \
			   __VA_ARGS__ })

/* Copies the record and both its parts into one allocation, which the caller frees. */
struct record *record_copy(const struct record *record);

/* Returns the header for @record, with a checksum of zero. */
struct ttr_header record_bare_header(const struct record *record);
/* Returns the header, with its checksum, for @record at @offset in the file. */
struct ttr_header record_header(const struct record *record, u64 offset);
/* Whether @header is possible for a record of at most @room bytes. */
static inline bool record_fits(const struct ttr_header *header, size_t room)
{
	return header->size <= room && header->size >= sizeof(*header) + header->fixed_size;
}

/* Returns the record of @header, whose other parts are at @body. */
struct record record_of(const struct ttr_header *header, const u8 *body);
/* The start of a file of @version. */
struct ttr_file_header record_file_header(u32 version);

/*
 * Copies the fixed part, which another version may have sized differently. Missing fields are zero.
 */
void record_read_fixed(const struct record *record, void *fixed, size_t size);

/* A gap on every CPU. @pid may be TTR_NONE. */
static inline struct ttr_gap ttr_gap_of(enum ttr_gap_reason reason, u64 time_start, s32 pid)
{
	return (struct ttr_gap){ time_start, .reason = reason, .cpu = TTR_NONE, .pid = pid };
}

#define record_fixed(record, type)                                  \
	({                                                          \
		type fixed_;                                        \
                                                                    \
		record_read_fixed(record, &fixed_, sizeof(fixed_)); \
		fixed_;                                             \
	})

#endif
