/* SPDX-License-Identifier: MIT */
/* Looks up link addresses in one file's DWARF, which is read on demand. Needs HAVE_LIBDW. */
#ifndef IMAGE_DEBUG_INFO_H
#define IMAGE_DEBUG_INFO_H

#include "image/elf.h"
#include "image/lines.h"

/* @file is @image or its debug file. @layout is @image's, and must outlive the result. */
struct debug_info *debug_info_open(const struct image *image, const struct image *file,
				   const struct elf_layout *layout, struct error *err);
/* Like lines_find(), or like lines_find_own() if @own is set. */
const struct source_line *debug_info_line(struct debug_info *info, u64 address, bool own);
/* Like lines_statements(), but with link addresses instead of file offsets. */
bool debug_info_statements(struct debug_info *info, u64 start, u64 end,
			   struct statements *statements);
/* Returns a source line's @file as it was before sanitising. */
const char *debug_info_raw_path(const struct debug_info *info, const char *file);
/* Returns the DWARF version of the unit that holds @address, or zero. */
unsigned int debug_info_version(const struct debug_info *info, u64 address);
void debug_info_close(struct debug_info *info);

#endif
