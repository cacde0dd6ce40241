// SPDX-License-Identifier: MIT
/* The build attributes of an AArch32 file. */
#include "image/elf.h"

/* After the version, a length, the vendor's name, Tag_File and another length. */
#define FIRST_TAG (1 + sizeof(u32) + sizeof("aeabi") + 1 + sizeof(u32))

enum {
	TAG_CPU_ARCH = 6,
	TAG_CPU_ARCH_PROFILE = 7
};

/* The only tags that can come before Tag_CPU_arch_profile are strings and Tag_CPU_arch. */
static char profile_of(const char *attributes, size_t size)
{
	size_t at = FIRST_TAG;

	while (at + 1 < size && attributes[at] != TAG_CPU_ARCH_PROFILE)
		at += attributes[at] == TAG_CPU_ARCH ? 2 : strnlen(attributes + at, size - at) + 1;
	return at + 1 < size ? attributes[at + 1] : '\0';
}

bool elf_is_m_profile(const struct image *image)
{
	Elf *elf = image_open_elf(image);
	GElf_Shdr header;
	bool is = elf_next_section(elf, NULL, SHT_ARM_ATTRIBUTES, &header) &&
		  image_holds(image, header.sh_offset, header.sh_size) &&
		  profile_of((const char *)image->data + header.sh_offset, header.sh_size) == 'M';

	elf_end(elf);
	return is;
}
