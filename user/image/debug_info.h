/* SPDX-License-Identifier: MIT */
/* One file's DWARF, by link address. A compilation unit is read when it is first asked about. */
#ifndef IMAGE_DEBUG_INFO_H
#define IMAGE_DEBUG_INFO_H

#include "image/elf.h"
#include "image/lines.h"

/* @file is @image or its debug file, and @layout, which must last, is @image's. NULL on failure. */
struct debug_info *debug_info_open(const struct image *image, const struct image *file,
				   const struct elf_layout *layout, struct error *err);
/* As lines_find(), or with @own as lines_find_own(). */
const struct source_line *debug_info_line(struct debug_info *info, u64 address, bool own);
/* As lines_statements(), but with addresses in place of offsets. */
bool debug_info_statements(struct debug_info *info, u64 start, u64 end,
			   struct statements *statements);
/* A line's @file as it was before it was made safe to print. @info may be NULL. */
const char *debug_info_raw_path(const struct debug_info *info, const char *file);
/* Of the unit that holds @address, or zero. */
unsigned int debug_info_version(const struct debug_info *info, u64 address);
/* Takes NULL too. */
void debug_info_close(struct debug_info *info);

#endif
