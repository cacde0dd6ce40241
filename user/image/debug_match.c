// SPDX-License-Identifier: MIT
#include "image/debug_match.h"

#include <zlib.h>

#include "base/text.h"
#include "image/elf.h"

/* The section has a name, zeros up to a multiple of four bytes, and the CRC. */
static void read_link(struct debug_identity *identity, const struct image *image)
{
	Elf *elf __free(elf) = image_open_elf(image);
	GElf_Shdr header;
	const u8 *bytes;
	size_t length, crc_at;

	if (!elf_find_section(elf, ".gnu_debuglink", &header) ||
	    !image_holds(image, header.sh_offset, header.sh_size))
		return;
	bytes = image->data + header.sh_offset;
	length = strnlen((const char *)bytes, header.sh_size);
	crc_at = (length / sizeof(u32) + 1) * sizeof(u32);
	if (length > NAME_MAX || crc_at + sizeof(u32) > header.sh_size ||
	    memchr(bytes, '/', length))
		return;
	text_clean(memcpy(identity->link, bytes, length));
	identity->crc = elf_load(image->data[EI_DATA] == ELFDATA2MSB, bytes + crc_at, sizeof(u32));
}

struct debug_identity debug_identity_of(const struct image *image)
{
	struct debug_identity identity = { .image = image, .id = image->absent.id };

	if (image->data) {
		identity.id = image_build_id(image);
		read_link(&identity, image);
	}
	return identity;
}

/* Notes are left out, because stripping may remove them. */
static Elf_Scn *next_loaded(Elf *elf, Elf_Scn *section, GElf_Shdr *header)
{
	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, header) && header->sh_flags & SHF_ALLOC &&
		    header->sh_type != SHT_NOTE)
			break;
	return section;
}

static const u8 *code_of(const struct image *image, const GElf_Shdr *header)
{
	if (header->sh_type != SHT_PROGBITS || !(header->sh_flags & SHF_EXECINSTR) ||
	    !image_holds(image, header->sh_offset, header->sh_size))
		return NULL;
	return image->data + header->sh_offset;
}

static enum debug_match compare_sections(const struct image *image, const struct image *file)
{
	Elf *ours __free(elf) = image_open_elf(image);
	Elf *theirs __free(elf) = image_open_elf(file);
	enum debug_match match = MATCH_NONE;
	Elf_Scn *our = NULL, *their = NULL;
	GElf_Shdr a, b;

	for (;;) {
		our = next_loaded(ours, our, &a);
		their = next_loaded(theirs, their, &b);
		if (!our || !their)
			return our || their ? MATCH_NONE : match;
		if (a.sh_addr != b.sh_addr || a.sh_size != b.sh_size || a.sh_flags != b.sh_flags)
			return MATCH_NONE;
		match = max(match, MATCH_LAYOUT);
		if (!a.sh_size || !code_of(image, &a) || !code_of(file, &b))
			continue;
		if (memcmp(code_of(image, &a), code_of(file, &b), a.sh_size) != 0)
			return MATCH_NONE;
		match = MATCH_SURE;
	}
}

enum debug_match debug_match(const struct debug_identity *wanted, const struct image *file,
			     bool given, struct error *why)
{
	struct build_id id = image_build_id(file);
	const char *name = wanted->image->name;
	enum debug_match match;

	/* The build ID outranks the CRC, which tools such as dwz make stale. */
	if (id.size && wanted->id.size) {
		error_format(why, "is build %s, and %s is build %s", build_id_text(&id).digits,
			     name, build_id_text(&wanted->id).digits);
		return build_id_equal(&id, &wanted->id) ? MATCH_SURE : MATCH_NONE;
	}
	if (*wanted->link && crc32_z(0, file->data, file->size) == wanted->crc)
		return MATCH_SURE;
	if (wanted->id.size) {
		error_format(why, "has no build ID, and %s is build %s", name,
			     build_id_text(&wanted->id).digits);
		return MATCH_NONE;
	}
	match = given ? compare_sections(wanted->image, file) : MATCH_NONE;
	if (*wanted->link) {
		error_format(why, "does not have the CRC that %s gives for its debug file", name);
		return match == MATCH_SURE ? MATCH_SURE : MATCH_NONE;
	}
	error_format(why, "differs in its sections or code from %s, which has no build ID", name);
	return match;
}
