/* SPDX-License-Identifier: MIT */
/*
 * Writes records and images in the order given. An image must precede the trace that needs it,
 * but is slow to compress. So it is done in steps, and meanwhile later records wait here and not
 * in the ring. With no image in hand, a record is written without being copied.
 */
#ifndef CAPTURE_SPOOL_H
#define CAPTURE_SPOOL_H

#include <sys/queue.h>

#include "capture/images/copy.h"

#define SPOOL_BYTES_MAX (64 * MIB)

struct spool {
	struct writer writer;
	struct packer packer;
	STAILQ_HEAD(, spool_job) jobs;
	size_t bytes, images; /* that wait */
	/* If it is set, it sees each record first, and returns true for one that it takes. */
	bool (*divert)(void *context, const struct record *record);
	void *context;
};

void spool_init(struct spool *spool, int fd);
void spool_put(struct spool *spool, const struct record *record);
/* Takes @copy over. */
void spool_put_image(struct spool *spool, struct image_copy *copy);
/* Does a little of what waits, and flushes the writer. Returns whether more waits. */
bool spool_work(struct spool *spool);
void spool_free(struct spool *spool);

#endif
