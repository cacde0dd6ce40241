/* SPDX-License-Identifier: MIT */
/* Temporary files, for what must be read twice or out of order. */
#ifndef INPUT_PERF_SPOOL_H
#define INPUT_PERF_SPOOL_H

#include "input/format.h"

/* An empty file with no name, under $TMPDIR or /var/tmp. */
int spool_create(struct error *err);
/* The same, as a stream. Returns NULL on failure. */
FILE *spool_open(struct error *err);
/* Explains errno, after a write to one has failed. */
int spool_fail(struct error *err);
int spool_write(int fd, const void *data, size_t size, struct error *err);
/* Returns a seekable descriptor for @probe's file. A pipe is first copied to a temporary file. */
int spool_probe(const struct input_probe *probe, struct error *err);

#endif
