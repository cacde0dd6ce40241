/* SPDX-License-Identifier: MIT */
/* Where an ELF image's bytes belong in memory. */
#ifndef IMAGE_ELF_H
#define IMAGE_ELF_H

#include <gelf.h>

#include "base/vec.h"
#include "image/image.h"

/* The part of a PT_LOAD that is in the file. It may reach past the end of an image cut short. */
struct elf_segment {
	u64 offset, address, size;
	bool executable;
};

struct elf_layout {
	u16 machine; /* EM_AARCH64, EM_ARM, ... */
	bool fixed;  /* it runs at its link addresses; otherwise it is loaded anywhere */
	/*
	 * An object file or a kernel module. Its segments are then its executable sections, from
	 * address zero, in the order and with the alignment that Linux's module loader gives them.
	 */
	bool relocatable;
	u64 entry;
	u64 unwind_index; /* the address of .eh_frame_hdr, or zero */
	struct build_id build_id;
	VEC(struct elf_segment) segments;
	/* The executable sections, in file order; with no section table, the executable segments.
	 */
	VEC(struct elf_segment) code;
};

bool image_is_elf(const struct image *image);
/* libelf's view of @image, for the caller to elf_end(). NULL if it is not ELF, or is damaged. */
Elf *image_open_elf(const struct image *image);
/* From a REL section, with no addend, or a RELA one. False past the end, or if @data is NULL. */
bool elf_relocation_read(Elf_Data *data, int index, GElf_Rela *rela);

/* On failure @layout is empty, and translates nothing. */
int elf_layout_read(struct elf_layout *layout, const struct image *image, struct error *err);
void elf_layout_free(struct elf_layout *layout);

/* Between file offsets and link addresses. False outside every segment. */
bool elf_layout_address(const struct elf_layout *layout, u64 offset, u64 *address);
bool elf_layout_offset(const struct elf_layout *layout, u64 address, u64 *offset);

#endif
