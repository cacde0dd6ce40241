/* SPDX-License-Identifier: MIT */
/* One file's DWARF, by link address. A compilation unit is read when it is first asked about. */
#ifndef IMAGE_DEBUG_INFO_H
#define IMAGE_DEBUG_INFO_H

#include "image/elf.h"
#include "image/lines.h"

/* @file is @image or its debug file, and @layout, which must last, is @image's. NULL on failure. */
struct debug_info *debug_info_open(const struct image *image, const struct image *file,
				   const struct elf_layout *layout, struct error *err);
const struct source_line *debug_info_line(struct debug_info *info, u64 address);
/* A line's @file as it was before it was made safe to print. @info may be NULL. */
const char *debug_info_raw_path(const struct debug_info *info, const char *file);
/* Of the unit that holds @address, or zero. */
unsigned int debug_info_version(const struct debug_info *info, u64 address);
/* Takes NULL too. */
void debug_info_close(struct debug_info *info);

#endif
