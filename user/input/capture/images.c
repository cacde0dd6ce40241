// SPDX-License-Identifier: MIT
#include "input/capture/images.h"

#include <limits.h>
#include <sys/param.h>

#include "input/format.h"

#define RESERVED_MAX (256 * GIB)
#define UNPACKED_MAX (8 * GIB)
#define FILLED_FREE (128 * MIB)
/* The least memory that a piece can cost. */
#define PIECE_GRAIN (4 * KIB)
/* In real files only zeros compress beyond the limit. This many are not code, so leave a hole. */
#define ZEROS_MIN (64 * KIB)

struct capture_image {
	struct image *image;
	u8 *contents;
	u64 size;
	u64 given_to, held_to; /* the end of the last piece, and of the last that was stored */
	bool ended;
};

enum capture_result capture_images_begin(struct capture_images *images, const struct record *record,
					 struct error *err)
{
	struct ttr_image fixed = record_fixed(record, struct ttr_image);
	struct capture_image new = { .size = fixed.size };
	char name[PATH_MAX];

	if (fixed.size > RESERVED_MAX - images->reserved)
		return fail_limit(err, RESERVED_MAX / GIB, "GiB of traced files");
	images->reserved += fixed.size;

	snprintf(name, sizeof(name), "%.*s", (int)record->tail_size, (const char *)record->tail);
	new.image = machine_new_image(images->machine, name);
	new.contents = fixed.size ? image_reserve(new.image, fixed.size) : NULL;
	if (fixed.size && !new.contents)
		return fail(err,
			    "%s needs %" PRIu64
			    " MiB of address space, which exceeds this process's limit (ulimit -v)",
			    new.image->name, howmany(fixed.size, MIB));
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
				  const struct ttr_image_data *piece, const u8 **bytes,
				  struct error *err)
{
	size_t size = record->tail_size;

	*bytes = record->tail;
	if (piece->codec > TTR_CODEC_ZSTD)
		return fail_unknown(err, "compression method", piece->codec);
	if (piece->codec == TTR_CODEC_ZSTD) {
		images->zstd = images->zstd ?: allocated(ZSTD_createDCtx());
		*bytes = images->piece = images->piece ?: xrealloc(NULL, TTR_PIECE_MAX, 1);
		size = ZSTD_decompressDCtx(images->zstd, images->piece, piece->size, record->tail,
					   size);
	}
	return size == piece->size ? CAPTURE_OK : CAPTURE_DAMAGED;
}

static enum capture_result keep(struct capture_images *images, struct capture_image *open,
				const struct ttr_image_data *piece, const u8 *bytes, u64 file_size,
				struct error *err)
{
	if (piece->size >= ZEROS_MIN && !bytes[0] && !memcmp(bytes, bytes + 1, piece->size - 1))
		return CAPTURE_OK;
	images->filled += roundup(piece->size, PIECE_GRAIN);
	if (images->filled > FILLED_FREE + file_size * INPUT_EXPANSION_MAX)
		return fail_expansion(err, "unpacked code");
	image_omit(open->image, open->held_to, piece->offset);
	open->held_to = piece->offset + piece->size;
	memcpy(open->contents + piece->offset, bytes, piece->size);
	return CAPTURE_OK;
}

enum capture_result capture_images_fill(struct capture_images *images, const struct record *record,
					u64 file_size, struct error *err)
{
	struct ttr_image_data piece = record_fixed(record, struct ttr_image_data);
	struct capture_image *open = find_open(images, piece.image);
	const u8 *bytes;

	if (!open || !piece.size || piece.size > TTR_PIECE_MAX || piece.offset < open->given_to ||
	    piece.offset > open->size || piece.size > open->size - piece.offset)
		return CAPTURE_DAMAGED;
	open->given_to = piece.offset + piece.size;
	images->unpacked += roundup(piece.size, PIECE_GRAIN);
	if (images->unpacked > UNPACKED_MAX)
		return fail_limit(err, UNPACKED_MAX / GIB, "GiB of stored code");
	return unpack(images, record, &piece, &bytes, err) ?:
		       keep(images, open, &piece, bytes, file_size, err);
}

enum capture_result capture_images_end(struct capture_images *images, const struct record *record)
{
	struct ttr_image_end end = record_fixed(record, struct ttr_image_end);
	struct capture_image *open = find_open(images, end.image);

	if (!open)
		return CAPTURE_DAMAGED;
	image_omit(open->image, open->held_to, open->size);
	if (end.state != TTR_IMAGE_WHOLE && end.state != TTR_IMAGE_SPARSE)
		image_unload(open->image);
	open->image->mismatched = end.state == TTR_IMAGE_MISMATCHED;
	open->image->modified = end.state == TTR_IMAGE_MODIFIED;
	open->image->generated = end.state == TTR_IMAGE_GENERATED;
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
	free(images->piece);
	vec_free(&images->all);
}
