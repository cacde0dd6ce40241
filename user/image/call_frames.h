/* SPDX-License-Identifier: MIT */
/* What an image's unwind tables say of a place in its code. */
#ifndef IMAGE_CALL_FRAMES_H
#define IMAGE_CALL_FRAMES_H

#include "image/image.h"

/* NULL unless @image is AArch64 code with such tables, and libdw is to be had. */
struct call_frames *call_frames_open(const struct image *image, notice_fn *notice);
/* These take NULL too. */
void call_frames_close(struct call_frames *frames);
/* Whether the function at @offset has its return address in the link register, and nowhere else. */
bool call_frames_return_by_link(struct call_frames *frames, u64 offset);

#endif
