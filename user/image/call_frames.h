/* SPDX-License-Identifier: MIT */
/* Uses an image's unwind tables (DWARF CFI) to find where a return address is kept. */
#ifndef IMAGE_CALL_FRAMES_H
#define IMAGE_CALL_FRAMES_H

#include "image/image.h"

/* Returns NULL unless @image is AArch64 code with unwind tables, and libdw can be loaded. */
struct call_frames *call_frames_open(const struct image *image, notice_fn *notice);
/* These accept a NULL @frames. */
void call_frames_close(struct call_frames *frames);
/* Whether, at @offset, the return address is still in the link register and not yet saved. */
bool call_frames_return_by_link(struct call_frames *frames, u64 offset);

#endif
