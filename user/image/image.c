// SPDX-License-Identifier: MIT
#include "image/image.h"

#include <errno.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/text.h"
#include "image/elf.h"
#include "image/lines.h"
#include "image/symbols.h"

struct build_id_text build_id_text(const struct build_id *id)
{
	struct build_id_text text = { "" };

	for (size_t i = 0; i < id->size; i++)
		snprintf(text.digits + 2 * i, 3, "%02x", id->bytes[i]);
	return text;
}

struct image *image_new(const char *name)
{
	struct image *image = xnew(struct image);

	image->name = text_clean(xstrdup(name));
	return image;
}

/* Private and writable, because libelf converts byte order in place. */
static u8 *map(struct image *image, u64 size, int flags, int fd)
{
	u8 *data = MAP_FAILED;

	errno = ENOMEM;
	if (size == (size_t)size)
		data = mmap(NULL, max(size, 1), PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_NORESERVE | flags, fd, 0);
	if (data == MAP_FAILED)
		return NULL;
	image_unload(image);
	image->data = data;
	image->size = size;
	return data;
}

int image_load(struct image *image, const char *path, struct error *err)
{
	u64 size;
	int fd __free(fd) = file_open_regular(path, &size, err);

	if (fd < 0)
		return -1;
	return map(image, size, 0, fd) ? 0 : fail(err, "cannot read %s: %m", path);
}

struct image *image_open(const char *path, struct error *err)
{
	struct image *image = image_new(path);

	if (!image_load(image, path, err))
		return image;
	image_free(image);
	return NULL;
}

u8 *image_reserve(struct image *image, u64 size)
{
	return map(image, size, MAP_ANONYMOUS, -1);
}

u8 *image_allocate(struct image *image, size_t size)
{
	return allocated(image_reserve(image, size));
}

void image_fill_unknown(struct image *image, u64 offset, const u8 *bytes, size_t size)
{
	u8 *data = (u8 *)image->data ?: xcalloc(1, image->span);

	for (size_t at = 0, length; at < size; at += length) {
		length = min(size - at, sizeof(u32));
		if (!memcmp(data + offset + at, &(u32){ 0 }, length))
			memcpy(data + offset + at, bytes + at, length);
	}
	image->data = data;
	image->size = image->span;
}

void image_omit(struct image *image, u64 start, u64 end)
{
	if (start < end)
		vec_push(&image->holes, (struct hole){ start, end });
	image->omitted += end - start;
}

struct hole image_next_hole(const struct image *image, u64 offset)
{
	size_t next = vec_partition(&image->holes, hole, hole->end <= offset);

	if (next == image->holes.count)
		return (struct hole){ UINT64_MAX, UINT64_MAX };
	return (struct hole){ max(image->holes.at[next].start, offset), image->holes.at[next].end };
}

bool image_holds(const struct image *image, u64 offset, u64 size)
{
	return offset <= image->size &&
	       size <= min(image_next_hole(image, offset).start, image->size) - offset;
}

void image_unload(struct image *image)
{
	if (image->generated)
		free((void *)image->data);
	else if (image->data)
		munmap((void *)image->data, max(image->size, 1));
	image->data = NULL;
	image->size = image->omitted = 0;
	vec_free(&image->holes);
}

struct image *image_duplicate(const struct image *image, u64 more)
{
	struct image *copy = image_new(image->name);
	u8 *data = image_reserve(copy, image->size + more);
	u64 at = 0;

	if (!data) {
		image_free(copy);
		return NULL;
	}
	vec_for_each(hole, &image->holes) {
		memcpy(data + at, image->data + at, hole->start - at);
		image_omit(copy, hole->start, hole->end);
		at = hole->end;
	}
	memcpy(data + at, image->data + at, image->size - at);
	return copy;
}

struct image *image_take(struct image *image)
{
	struct image *taker = image_new(image->name);

	swap(*taker, *image);
	swap(taker->name, image->name);
	return taker;
}

void image_free(struct image *image)
{
	if (!image)
		return;
	symbols_free(image->symbols);
	lines_free(image->lines);
	if (image->layout)
		elf_layout_free(image->layout);
	free(image->layout);
	image_free(image->debug);
	image_unload(image);
	free(image->name);
	free(image);
}
