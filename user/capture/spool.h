/* SPDX-License-Identifier: MIT */
/*
 * Writes records and images in the order given. An image must precede the trace that needs it, but
 * is slow to compress. So it is written in steps, and later records queue here meanwhile, which
 * keeps the ring drained. When nothing is queued, a record is written without being copied.
 */
#ifndef CAPTURE_SPOOL_H
#define CAPTURE_SPOOL_H

#include <sys/queue.h>

#include "capture/images/copy.h"

#define SPOOL_BYTES_MAX (64 * MIB)

struct spool {
	struct writer writer;
	struct compressor compressor;
	STAILQ_HEAD(, spool_job) jobs;
	size_t bytes, images; /* in the queue */
	/* Optional. It sees each record first, and returns true to keep it from being written. */
	bool (*divert)(void *context, const struct record *record);
	void *context;
};

void spool_init(struct spool *spool, int fd);
void spool_put(struct spool *spool, const struct record *record);
/* Takes ownership of @copy. */
void spool_put_image(struct spool *spool, struct image_copy *copy);
/* Writes a small part of the queue and flushes. Returns whether more is queued. */
bool spool_work(struct spool *spool);
void spool_free(struct spool *spool);

#endif
