/* SPDX-License-Identifier: MIT */
/* Puts the bytes of trace sources into CoreSight formatter frames, as a sink in memory has them. */
#ifndef OUTPUT_EXPORT_FORMATTER_H
#define OUTPUT_EXPORT_FORMATTER_H

#include <stdio.h>

#include "protocol/frames/deformat.h"

/* Set @out, and leave the rest zero. */
struct formatter {
	FILE *out;
	u64 size; /* the bytes written so far */
	u8 id, filled;
	u8 frame[FRAME_SIZE];
};

void formatter_add(struct formatter *formatter, u8 id, const u8 *data, size_t size);
/* Pads to the end of a frame. What is added next can be read without what came before. */
void formatter_flush(struct formatter *formatter);

#endif
