/* SPDX-License-Identifier: MIT */
/* Finds the frame boundaries in trace port data that has no syncs, such as that from SWO. */
#ifndef DECODE_FRAMES_FRAME_START_H
#define DECODE_FRAMES_FRAME_START_H

#include "input/source.h"

/* Returns the offset of the first whole frame. With @likely_aligned, offset 0 is favoured. */
size_t frame_start_find(const u8 *data, size_t size, enum protocol protocol, bool likely_aligned);

#endif
