// SPDX-License-Identifier: MIT
#include "capture/images/copy.h"

#include <unistd.h>

/* Small, because nothing drains the trace ring while a piece is being compressed. */
#define PIECE_SIZE (256 * KIB)
#define ZSTD_LEVEL 1

static void write_start(const struct image_copy *copy, struct writer *writer)
{
	struct ttr_image image = {
		.size = copy->file.version.size,
		.build_id_size = copy->file.build_id.size,
	};

	memcpy(image.build_id, copy->file.build_id.bytes, image.build_id_size);
	writer_put(writer, RECORD(TTR_IMAGE, copy->time, &image, .tail = copy->name,
				  .tail_size = strlen(copy->name)));
}

static void write_end(const struct image_copy *copy, struct writer *writer)
{
	struct ttr_image_end end = { copy->number, copy->state };

	if (copy->file.fd >= 0 && code_file_changed(&copy->file))
		end.state = TTR_IMAGE_MISMATCHED;
	writer_put(writer, RECORD(TTR_IMAGE_END, copy->time, &end));
}

static void compressor_prepare(struct compressor *compressor)
{
	if (compressor->zstd)
		return;
	compressor->zstd = allocated(ZSTD_createCCtx());
	compressor->plain = xcalloc(1, PIECE_SIZE);
	compressor->compressed = xcalloc(1, PIECE_SIZE);
}

/* The output buffer is the size of the input, so a piece that would grow stays uncompressed. */
static void compress_piece(struct compressor *compressor, struct record *record,
			   struct ttr_image_data *piece)
{
	size_t size = ZSTD_compressCCtx(compressor->zstd, compressor->compressed, piece->size,
					compressor->plain, piece->size, ZSTD_LEVEL);

	if (ZSTD_isError(size))
		return;
	piece->codec = TTR_CODEC_ZSTD;
	record->tail = compressor->compressed;
	record->tail_size = size;
}

static void write_piece(struct image_copy *copy, struct compressor *compressor,
			struct writer *writer, bool hurry)
{
	struct extent *left = &copy->file.stored.at[copy->extent];
	struct ttr_image_data piece = {
		.offset = left->start,
		.image = copy->number,
		.size = min(left->end - left->start, PIECE_SIZE),
	};
	struct record *record = RECORD(TTR_IMAGE_DATA, copy->time, &piece,
				       .tail = compressor->plain, .tail_size = piece.size);

	if (pread(copy->file.fd, compressor->plain, piece.size, piece.offset) != piece.size) {
		copy->state = TTR_IMAGE_UNREADABLE;
		copy->extent = copy->file.stored.count;
		return;
	}
	if (!hurry)
		compress_piece(compressor, record, &piece);
	writer_put(writer, record);
	left->start += piece.size;
	if (left->start == left->end)
		copy->extent++;
}

bool image_copy_step(struct image_copy *copy, struct compressor *compressor, struct writer *writer,
		     bool hurry)
{
	compressor_prepare(compressor);
	if (!copy->begun)
		write_start(copy, writer);
	copy->begun = true;
	if (copy->extent < copy->file.stored.count)
		write_piece(copy, compressor, writer, hurry);
	if (copy->extent < copy->file.stored.count)
		return false;
	write_end(copy, writer);
	return true;
}

void image_copy_free(struct image_copy *copy)
{
	code_file_close(&copy->file);
	free(copy->name);
	free(copy);
}

void compressor_free(struct compressor *compressor)
{
	ZSTD_freeCCtx(compressor->zstd);
	free(compressor->plain);
	free(compressor->compressed);
}
