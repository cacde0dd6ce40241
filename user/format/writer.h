/* SPDX-License-Identifier: MIT */
/* Appends records to a capture file or a pipe. */
#ifndef FORMAT_WRITER_H
#define FORMAT_WRITER_H

#include "base/vec.h"
#include "format/record.h"

struct writer {
	int fd;
	int error;  /* the errno of the first write that failed; nothing is written after it */
	u64 offset; /* of the next record */
	VEC(u8) buffer;
};

/* Starts the file with its header. The caller keeps ownership of @fd. */
void writer_init(struct writer *writer, int fd);
/* Small records are buffered until a flush. A large tail is written at once, without a copy. */
void writer_put(struct writer *writer, const struct record *record);
void writer_flush(struct writer *writer);
void writer_free(struct writer *writer);

#endif
