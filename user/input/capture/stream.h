/* SPDX-License-Identifier: MIT */
/* Splits a capture file into records, and checks them. */
#ifndef INPUT_CAPTURE_STREAM_H
#define INPUT_CAPTURE_STREAM_H

#include <stdio.h>

#include "base/error.h"
#include "format/record.h"

/* The result of reading or applying a record. */
enum capture_result {
	CAPTURE_FAILED = -1, /* sets an error: the file may be valid, but cannot be read here */
	CAPTURE_OK,
	CAPTURE_ITEM, /* the record produced an input item */
	CAPTURE_EOF,  /* the file ends between two records */
	CAPTURE_TRUNCATED,
	CAPTURE_DAMAGED,
};

#define fail_unknown(err, what, number) \
	fail(err, "it has %s %u, which this tracetool does not know: use a newer one", what, number)

struct capture_stream {
	FILE *file;
	u64 offset; /* of the next record */
	u8 *body;
};

/* The magic number has been read from @file. */
enum capture_result capture_stream_open(struct capture_stream *stream, FILE *file,
					struct error *err);
/* @record is valid until the next call. */
enum capture_result capture_stream_next(struct capture_stream *stream, struct record *record,
					struct error *err);
/* Reads the END record in advance. Returns zeros for a pipe, or for a file that has none. */
struct ttr_end capture_stream_peek_end(const struct capture_stream *stream);
void capture_stream_close(struct capture_stream *stream);

#endif
