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

/* Begins the file. @fd stays the caller's. */
void writer_init(struct writer *writer, int fd);
/* Small records wait for a flush. A large tail is written at once, from where it is. */
void writer_put(struct writer *writer, const struct record *record);
void writer_flush(struct writer *writer);
void writer_free(struct writer *writer);

#endif
