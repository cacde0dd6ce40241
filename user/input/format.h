/* SPDX-License-Identifier: MIT */
/* The interface that the reader of each input format implements. */
#ifndef INPUT_FORMAT_H
#define INPUT_FORMAT_H

#include "input/input.h"

/* A chunk of this size stays in the processor's cache from the read to the decoder. */
#define INPUT_CHUNK_SIZE (256 * KIB)

/* The limit on compression ratio. Real recordings are far below it after their first megabytes. */
#define INPUT_EXPANSION_MAX 1024

#define fail_expansion(err, what) fail_limit(err, INPUT_EXPANSION_MAX, "times its size in " what)

struct input_format {
	bool (*recognise)(const struct input *input);
	/*
	 * Sets input->reader. The file stays open until after close(), which is also called on
	 * failure.
	 */
	int (*open)(struct input *input, struct error *err);
	int (*next)(struct input *input, struct input_item *item, struct error *err);
	void (*close)(struct input *input);
};

extern const struct input_format raw_format, capture_format, snapshot_format, perf_format;

#endif
