/* SPDX-License-Identifier: MIT */
/* Splits a capture file into records, and checks them. */
#ifndef INPUT_CAPTURE_STREAM_H
#define INPUT_CAPTURE_STREAM_H

#include <stdio.h>
#include <zstd.h>

#include "base/error.h"
#include "base/task.h"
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

/* Enough compressed records to keep a few threads busy. */
#define STREAM_READ_AHEAD 6

/* A record as it is in the file. */
struct stored_record {
	enum capture_result result;
	struct record record;
	u8 *body;
	u64 end; /* its offset in the file, plus its size */

	/* For a compressed record. */
	struct task unpacking;
	ZSTD_DCtx *zstd;
	u8 *unpacked;
	size_t size, used;
};

struct capture_stream {
	FILE *file;
	off_t start;	 /* where the first record is, or -1 if the file cannot seek */
	u64 offset;	 /* of the next record in the file */
	bool compressed; /* a compressed record has been seen, so reading ahead is worthwhile */
	/* A ring of those that have been read. The first is in use. */
	struct stored_record ring[STREAM_READ_AHEAD];
	size_t first, count;
	struct error error; /* why the last record could not be read */
};

/* The magic number has been read from @file. */
enum capture_result capture_stream_open(struct capture_stream *stream, FILE *file,
					struct error *err);
/* @record is valid until the next call. Records are unpacked on @executor, if that is not NULL. */
enum capture_result capture_stream_next(struct capture_stream *stream, struct executor *executor,
					struct record *record, struct error *err);
/* Gives @take every record, and then returns to where reading was. A pipe gives none. */
void capture_stream_scan(const struct capture_stream *stream,
			 void (*take)(void *context, const struct record *record), void *context);
/* Returns how much of the file has been passed on, which does not depend on reading ahead. */
u64 capture_stream_position(const struct capture_stream *stream);
/* Reads the END record in advance. Returns zeros for a pipe, or for a file that has none. */
struct ttr_end capture_stream_peek_end(const struct capture_stream *stream);
void capture_stream_close(struct capture_stream *stream);

#endif
