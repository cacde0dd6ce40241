/* SPDX-License-Identifier: MIT */
/* Appends records to a capture file or a pipe. */
#ifndef FORMAT_WRITER_H
#define FORMAT_WRITER_H

#include <zstd.h>

#include "base/vec.h"
#include "format/record.h"

struct writer {
	int fd;
	int error;  /* the errno of the first write that failed; nothing is written after it */
	u64 offset; /* of the next record */
	VEC(u8) buffer;

	ZSTD_CCtx *zstd;	 /* NULL unless records are compressed */
	VEC(u8) pending, packed; /* records that are waiting for that; and room for the result */
	u64 pending_since;
};

/* Starts the file with its header. The caller keeps ownership of @fd. */
void writer_init(struct writer *writer, int fd);
/*
 * Replaces what a new @writer has begun with a copy of all that @other has written. That must be a
 * regular file, and flushed.
 */
void writer_copy(struct writer *writer, const struct writer *other);
/* From now on, records are gathered into TTR_COMPRESSED records. */
void writer_compress(struct writer *writer);
/* Small records are buffered until a flush. A large tail is written at once, without a copy. */
void writer_put(struct writer *writer, const struct record *record);
/* Records that are waiting to be compressed stay for up to a second, or until END is written. */
void writer_flush(struct writer *writer);
/* Writes those records too. */
void writer_flush_all(struct writer *writer);
void writer_free(struct writer *writer);

#endif
