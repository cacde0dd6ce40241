/* SPDX-License-Identifier: MIT */
/* MiniDebugInfo: an ELF file with the symbols that .dynsym lacks, xz-compressed in a section. */
#ifndef IMAGE_MINI_DEBUG_H
#define IMAGE_MINI_DEBUG_H

#include "image/elf_file.h"

/* Returns that file, to free; or NULL, with a notice if @image has one that cannot be read. */
struct image *mini_debug_unpack(const struct image *image, Elf *elf);

#endif
