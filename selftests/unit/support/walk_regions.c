// SPDX-License-Identifier: MIT
#include <err.h>

#include "image/elf.h"
#include "support/walk.h"

#define ARM64_LIBC "/usr/aarch64-linux-gnu/lib/libc.so.6"
#define ARMHF_LIBC "/usr/arm-linux-gnueabihf/lib/libc.so.6"
#define NOP_ERET "\x1f\x20\x03\xd5\xe0\x03\x9f\xd6"

static struct region regions[REGION_COUNT] = {
	[REGION_ARM64] = { ARM64_LIBC, 0xffff9c3d0000 },
	[REGION_ARMHF] = { ARMHF_LIBC, 0xf7a50000 },
	[REGION_KERNEL] = { ARM64_LIBC, 0xffff800008000000 },
	[REGION_EXIT] = { NULL, 0xffff800010000000 },
};

/* In both libraries a file offset is also a link address. */
static void read_section(struct region *region, Elf_Scn *section)
{
	GElf_Shdr header;
	GElf_Sym symbol;

	gelf_getshdr(section, &header);
	if (header.sh_flags & SHF_EXECINSTR && header.sh_size > region->end - region->start) {
		region->start = region->base + header.sh_addr;
		region->end = region->start + header.sh_size;
	}
	if (header.sh_type != SHT_DYNSYM)
		return;
	for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++)
		if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size)
			vec_push(&region->functions, region->base + symbol.st_value);
}

static void load_library(struct region *region)
{
	struct error error;
	Elf *elf;

	if (image_load(region->image, region->path, &error))
		errx(1, "%s: run `scripts/setup board test`", error.text);
	elf = image_open_elf(region->image);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		read_section(region, section);
	elf_end(elf);
}

const struct region *walk_region(enum region_name name)
{
	struct region *region = &regions[name];
	const size_t size = sizeof(NOP_ERET) - 1;

	if (region->image)
		return region;
	region->image = image_new("code");
	if (region->path) {
		load_library(region);
	} else {
		memcpy(image_allocate(region->image, size), NOP_ERET, size);
		region->start = region->base;
		region->end = region->base + size;
	}
	return region;
}
