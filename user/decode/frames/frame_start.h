/* SPDX-License-Identifier: MIT */
/* Finds the frames in a port's bytes that have no sync, as those of a single wire (SWO) may not. */
#ifndef DECODE_FRAMES_FRAME_START_H
#define DECODE_FRAMES_FRAME_START_H

#include "input/source.h"

/* How many bytes come before the first whole frame. It takes more to overrule @likely_aligned. */
size_t frame_start_find(const u8 *data, size_t size, enum protocol protocol, bool likely_aligned);

#endif
