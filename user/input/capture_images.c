// SPDX-License-Identifier: MIT
#include "input/capture_images.h"

#include <limits.h>
#include <sys/param.h>

#define GIB ((u64)KIB * MIB)
#define IMAGES_MAX 262144
#define RESERVED_MAX (256 * GIB)
#define FILLED_MAX (8 * GIB)
/* The least memory that a piece can cost. */
#define PIECE_GRAIN (4 * KIB)

struct capture_image {
	struct image *image;
	u8 *contents;
	u64 size;
	u64 filled_to;
	bool ended;
};

static int fail_limit(struct error *err, u64 limit, const char *unit)
{
	return fail(err,
		    "it exceeds the limit of %" PRIu64 " %s: capture a smaller part of the run",
		    limit, unit);
}

enum capture_result capture_images_begin(struct capture_images *images, const struct record *record,
					 struct error *err)
{
	struct ttr_image fixed = record_fixed(record, struct ttr_image);
	struct capture_image new = { .size = fixed.size };
	char name[PATH_MAX];

	if (images->all.count == IMAGES_MAX)
		return fail_limit(err, IMAGES_MAX, "images");
	if (fixed.size > RESERVED_MAX - images->reserved)
		return fail_limit(err, RESERVED_MAX / GIB, "GiB of traced files");
	images->reserved += fixed.size;

	snprintf(name, sizeof(name), "%.*s", (int)record->tail_size, (const char *)record->tail);
	new.image = machine_new_image(images->machine, name);
	if (fixed.size)
		new.contents = image_allocate(new.image, fixed.size);
	vec_push(&images->all, new);
	return CAPTURE_OK;
}

static struct capture_image *find_open(const struct capture_images *images, u32 number)
{
	if (number >= images->all.count || images->all.at[number].ended)
		return NULL;
	return &images->all.at[number];
}

static enum capture_result unpack(struct capture_images *images, const struct record *record,
				  u32 codec, u8 *to, size_t size, struct error *err)
{
	switch (codec) {
	case TTR_CODEC_NONE:
		if (record->tail_size != size)
			return CAPTURE_DAMAGED;
		memcpy(to, record->tail, size);
		return CAPTURE_OK;
	case TTR_CODEC_ZSTD:
		if (!images->zstd)
			images->zstd = allocated(ZSTD_createDCtx());
		if (ZSTD_decompressDCtx(images->zstd, to, size, record->tail, record->tail_size) !=
		    size)
			return CAPTURE_DAMAGED;
		return CAPTURE_OK;
	default:
		return fail_unknown(err, "compression method", codec);
	}
}

enum capture_result capture_images_fill(struct capture_images *images, const struct record *record,
					struct error *err)
{
	struct ttr_image_data piece = record_fixed(record, struct ttr_image_data);
	struct capture_image *open = find_open(images, piece.image);

	if (!open || !piece.size || piece.size > TTR_PIECE_MAX || piece.offset < open->filled_to ||
	    piece.offset > open->size || piece.size > open->size - piece.offset)
		return CAPTURE_DAMAGED;
	open->filled_to = piece.offset + piece.size;
	images->filled += roundup(piece.size, PIECE_GRAIN);
	if (images->filled > FILLED_MAX)
		return fail_limit(err, FILLED_MAX / GIB, "GiB of stored code");
	return unpack(images, record, piece.codec, open->contents + piece.offset, piece.size, err);
}

enum capture_result capture_images_end(struct capture_images *images, const struct record *record)
{
	struct ttr_image_end end = record_fixed(record, struct ttr_image_end);
	struct capture_image *open = find_open(images, end.image);

	if (!open)
		return CAPTURE_DAMAGED;
	if (end.state != TTR_IMAGE_WHOLE && end.state != TTR_IMAGE_SPARSE)
		image_unload(open->image);
	open->image->mismatched = end.state == TTR_IMAGE_MISMATCHED;
	open->ended = true;
	return CAPTURE_OK;
}

struct image *capture_images_find(const struct capture_images *images, u32 number)
{
	if (number >= images->all.count || !images->all.at[number].ended)
		return NULL;
	return images->all.at[number].image;
}

void capture_images_free(struct capture_images *images)
{
	ZSTD_freeDCtx(images->zstd);
	vec_free(&images->all);
}
