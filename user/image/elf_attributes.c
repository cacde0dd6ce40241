// SPDX-License-Identifier: MIT
/* The build attributes of an AArch32 file. */
#include "image/elf.h"

/* The tags follow the version, a length, the vendor's name, Tag_File and another length. */
#define FIRST_TAG (1 + sizeof(u32) + sizeof("aeabi") + 1 + sizeof(u32))

enum {
	TAG_CPU_ARCH = 6,
	TAG_CPU_ARCH_PROFILE = 7
};

/* The values of Tag_CPU_arch from this one on are Armv8's and later. */
#define CPU_ARCH_V8 14

/* The only tags that can come before Tag_CPU_arch_profile are strings and Tag_CPU_arch. */
static enum m_profile profile_of(const char *attributes, size_t size)
{
	size_t at = FIRST_TAG;
	bool v8 = false;

	while (at + 1 < size && attributes[at] != TAG_CPU_ARCH_PROFILE) {
		v8 |= attributes[at] == TAG_CPU_ARCH && attributes[at + 1] >= CPU_ARCH_V8;
		at += attributes[at] == TAG_CPU_ARCH ? 2 : strnlen(attributes + at, size - at) + 1;
	}
	if (at + 1 >= size || attributes[at + 1] != 'M')
		return M_PROFILE_NONE;
	return v8 ? M_PROFILE_V8 : M_PROFILE_V7;
}

enum m_profile elf_m_profile(const struct image *image)
{
	Elf *elf __free(elf) = image_open_elf(image);
	GElf_Shdr header;

	if (!elf_next_section(elf, NULL, SHT_ARM_ATTRIBUTES, &header) ||
	    !image_holds(image, header.sh_offset, header.sh_size))
		return M_PROFILE_NONE;
	return profile_of((const char *)image->data + header.sh_offset, header.sh_size);
}
