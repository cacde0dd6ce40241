/* SPDX-License-Identifier: MIT */
/* An ELF image's layout: translates between file offsets and link addresses. */
#ifndef IMAGE_ELF_H
#define IMAGE_ELF_H

#include "arch/arch.h"
#include "base/vec.h"
#include "image/elf_file.h"

/* The part of a PT_LOAD that is in the file. It may extend past the end of a truncated image. */
struct elf_segment {
	u64 offset, address, size;
	bool executable;
};

typedef VEC(struct elf_segment) elf_segments;

struct elf_layout {
	u16 machine; /* EM_AARCH64, EM_ARM, ... */
	bool big_endian;
	bool program; /* an executable, not a library or a module */
	bool fixed;   /* runs at its link addresses, unlike a PIE or a library */
	/*
	 * An object file or a kernel module. Its segments are then its executable sections, from
	 * address zero, in the order and with the alignment that Linux's module loader gives them.
	 */
	bool relocatable;
	u64 entry;
	u64 unwind_index; /* the address of .eh_frame_hdr, or zero */
	struct build_id build_id;
	elf_segments segments;		    /* as the file lists them */
	elf_segments by_offset, by_address; /* sorted, without overlaps, for look-ups */
	/* The bytes present of its executable sections (or else segments), in file order. */
	elf_segments code;
};

/* The result's size is zero if @image has no build ID. */
struct build_id image_build_id(const struct image *image);
/* On failure @layout is empty, and translates nothing. */
int elf_layout_read(struct elf_layout *layout, const struct image *image, struct error *err);
void elf_layout_free(struct elf_layout *layout);
/* The layout of an image whose contents are final, which the image keeps. NULL on failure. */
const struct elf_layout *image_layout(const struct image *image, struct error *err);

/*
 * Gives @image, whose file is absent, the layout of the code that its @debug file describes.
 * Returns that layout, or NULL.
 */
const struct elf_layout *image_infer_layout(const struct image *image, const struct image *debug);

#define ELF_MACHINES "AArch64, AArch32, 64-bit PowerPC or x86-64"
/* Gets the default instruction set. Returns false if the machine is not in ELF_MACHINES. */
bool elf_layout_isa(const struct elf_layout *layout, enum isa *isa);

enum m_profile {
	M_PROFILE_NONE,
	M_PROFILE_V7, /* or Armv6-M */
	M_PROFILE_V8
};

/* Returns the M-profile version that an AArch32 file's build attributes name. */
enum m_profile elf_m_profile(const struct image *image);

/* Loads a number of 4 or 8 bytes, in the file's byte order. */
static inline u64 elf_layout_load(const struct elf_layout *layout, const u8 *from, size_t size)
{
	return elf_load(layout->big_endian, from, size);
}

/* Relocates the DWARF in @elf, which is @image or its debug file, to the addresses of @layout. */
void elf_relocate_dwarf(Elf *elf, const struct image *image, const struct elf_layout *layout);

/* These translate between file offsets and link addresses. False outside every segment. */
bool elf_layout_address(const struct elf_layout *layout, u64 offset, u64 *address);
bool elf_layout_offset(const struct elf_layout *layout, u64 address, u64 *offset);
/* Returns the segment that contains @address, or NULL. */
const struct elf_segment *elf_layout_segment(const struct elf_layout *layout, u64 address);
bool elf_layout_is_code(const struct elf_layout *layout, u64 address);
/* Returns the @size bytes at @address, or NULL unless @image has them all. */
const u8 *elf_layout_bytes(const struct elf_layout *layout, const struct image *image, u64 address,
			   u64 size);

#endif
