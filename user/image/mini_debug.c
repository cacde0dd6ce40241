// SPDX-License-Identifier: MIT
#include "image/mini_debug.h"

#include <dlfcn.h>

#include "image/debug_file.h"

#if HAVE_LZMA
#include <lzma.h>

#define SONAME "liblzma.so.5"
/* `xz -9` needs 65 MiB. */
#define DECODER_MEMORY_MAX (128 * MIB)

#define FIND(library, name) ((typeof(name) *)((library) ? dlsym(library, #name) : NULL))

static int unpack(struct image *file, const u8 *packed, size_t size, struct error *err)
{
	void *library = dlopen(SONAME, RTLD_LAZY);
	typeof(lzma_stream_decoder) *begin = FIND(library, lzma_stream_decoder);
	typeof(lzma_code) *decode = FIND(library, lzma_code);
	typeof(lzma_end) *end = FIND(library, lzma_end);
	struct image *room __free(image) = image_new(file->name);
	lzma_stream stream = { .next_in = packed, .avail_in = size };
	lzma_ret ret;

	if (!begin || !decode || !end)
		return fail(err, "cannot load " SONAME ": install liblzma5");
	stream.next_out = image_reserve(room, (u64)size * ELF_EXPANSION_MAX + ELF_EXPANSION_FREE);
	stream.avail_out = room->size;
	if (!stream.next_out)
		return fail(err, "%m");
	ret = begin(&stream, DECODER_MEMORY_MAX, 0) ?: decode(&stream, LZMA_FINISH);
	end(&stream);
	if (!stream.avail_out)
		return fail_limit(err, ELF_EXPANSION_MAX, "times its size when it is unpacked");
	if (ret == LZMA_MEMLIMIT_ERROR)
		return fail_limit(err, DECODER_MEMORY_MAX / MIB, "MiB for xz's dictionary");
	if (ret != LZMA_STREAM_END)
		return fail(err, "it is damaged");
	memcpy(image_allocate(file, stream.total_out), room->data, stream.total_out);
	return 0;
}
#else
#define unpack(file, packed, size, err) fail_unbuilt(err, "MiniDebugInfo", "liblzma-dev")
#endif

static int load(struct image *file, const struct image *image, const GElf_Shdr *header,
		struct error *err)
{
	Elf *elf __free(elf) = NULL;

	if (!image_holds(image, header->sh_offset, header->sh_size))
		return fail(err, "its contents are missing");
	if (unpack(file, image->data + header->sh_offset, header->sh_size, err))
		return -1;
	elf = elf_open(file, err);
	return elf ? 0 : -1;
}

struct image *mini_debug_unpack(const struct image *image, Elf *elf)
{
	struct image *file;
	struct error err;
	GElf_Shdr header;

	if (!elf_find_section(elf, ".gnu_debugdata", &header))
		return NULL;
	file = image_new("the file in it");
	if (!load(file, image, &header, &err))
		return file;
	image_notify(image, "leaving out the names in .gnu_debugdata of %s: %s", image->name,
		     err.text);
	image_free(file);
	return NULL;
}
