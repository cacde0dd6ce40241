// SPDX-License-Identifier: MIT
#include "input/capture/stream.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

static enum capture_result read_exactly(FILE *file, void *to, size_t size, struct error *err)
{
	size_t done = fread(to, 1, size, file);

	if (done == size)
		return CAPTURE_OK;
	if (ferror(file))
		return fail(err, "cannot read it: %m");
	return done ? CAPTURE_TRUNCATED : CAPTURE_EOF;
}

enum capture_result capture_stream_open(struct capture_stream *stream, FILE *file,
					struct error *err)
{
	struct ttr_file_header header;
	size_t skip = sizeof(header.magic);
	enum capture_result result;

	*stream = (struct capture_stream){ .file = file, .offset = sizeof(header) };
	result = read_exactly(file, (u8 *)&header + skip, sizeof(header) - skip, err);
	if (result)
		return result;
	if (header.checksum != record_file_header(header.version).checksum || !header.version)
		return CAPTURE_DAMAGED;
	if (header.version > TTR_VERSION)
		return fail(
			err,
			"its format is version %u, and this tracetool reads up to version %u: use a newer one",
			header.version, TTR_VERSION);
	return CAPTURE_OK;
}

static enum capture_result read_record(struct capture_stream *stream, struct stored_record *stored)
{
	struct ttr_header header;
	enum capture_result result =
		read_exactly(stream->file, &header, sizeof(header), &stream->error);

	if (result)
		return result;
	if (!record_fits(&header, TTR_RECORD_MAX))
		return CAPTURE_DAMAGED;
	stored->body = stored->body ?: xcalloc(1, TTR_RECORD_MAX);
	result = read_exactly(stream->file, stored->body, header.size - sizeof(header),
			      &stream->error);
	if (result)
		return result == CAPTURE_EOF ? CAPTURE_TRUNCATED : result;
	stored->record = record_of(&header, stored->body);
	if (header.checksum != record_header(&stored->record, stream->offset).checksum)
		return CAPTURE_DAMAGED;
	stream->offset += header.size;
	return CAPTURE_OK;
}

static bool is_compressed(const struct stored_record *stored)
{
	return !stored->result && (stored->record.type & ~TTR_REQUIRED) == TTR_COMPRESSED;
}

/* This may run on any thread. A size of zero stands for damage. */
static void unpack(struct task *task)
{
	struct stored_record *stored = container_of(task, struct stored_record, unpacking);

	if (ZSTD_decompressDCtx(stored->zstd, stored->unpacked, stored->size, stored->record.tail,
				stored->record.tail_size) != stored->size)
		stored->size = 0;
}

static enum capture_result begin_unpacking(struct capture_stream *stream, struct executor *executor,
					   struct stored_record *stored)
{
	struct ttr_compressed fixed = record_fixed(&stored->record, struct ttr_compressed);

	if (fixed.codec > TTR_CODEC_ZSTD)
		return fail_unknown(&stream->error, "compression method", fixed.codec);
	if (fixed.codec != TTR_CODEC_ZSTD || fixed.size > TTR_PIECE_MAX)
		return CAPTURE_DAMAGED;
	stream->compressed = true;
	stored->zstd = stored->zstd ?: allocated(ZSTD_createDCtx());
	stored->unpacked = stored->unpacked ?: xrealloc(NULL, TTR_PIECE_MAX, 1);
	stored->size = fixed.size;
	stored->unpacking.run = unpack;
	task_submit(executor, &stored->unpacking);
	return CAPTURE_OK;
}

static struct stored_record *ring_at(struct capture_stream *stream, size_t index)
{
	return &stream->ring[(stream->first + index) % STREAM_READ_AHEAD];
}

/* Drops the ring's first record, and returns the next one once it is unpacked. */
static struct stored_record *next_stored(struct capture_stream *stream, struct executor *executor)
{
	struct stored_record *stored;

	/* An empty ring restarts at the same place, whose memory is in the processor's cache. */
	if (stream->count)
		stream->first = --stream->count ? stream->first + 1 : 0;
	while (!stream->count ||
	       (executor && stream->compressed && stream->count < STREAM_READ_AHEAD &&
		!ring_at(stream, stream->count - 1)->result)) {
		stored = ring_at(stream, stream->count++);
		stored->size = stored->used = 0;
		stored->result = read_record(stream, stored);
		stored->end = stream->offset;
		if (is_compressed(stored))
			stored->result = begin_unpacking(stream, executor, stored);
	}
	stored = ring_at(stream, 0);
	if (is_compressed(stored))
		task_finish(executor, &stored->unpacking);
	return stored;
}

static enum capture_result next_unpacked(struct stored_record *stored, struct record *record)
{
	const u8 *at = stored->unpacked + stored->used;
	size_t left = stored->size - stored->used;
	struct ttr_header header;

	if (left < sizeof(header))
		return CAPTURE_DAMAGED;
	memcpy(&header, at, sizeof(header));
	if (!record_fits(&header, left) || !ttr_may_be_compressed(header.type))
		return CAPTURE_DAMAGED;
	*record = record_of(&header, at + sizeof(header));
	stored->used += header.size;
	return CAPTURE_OK;
}

enum capture_result capture_stream_next(struct capture_stream *stream, struct executor *executor,
					struct record *record, struct error *err)
{
	struct stored_record *stored = ring_at(stream, 0);

	if (stored->used == stored->size)
		stored = next_stored(stream, executor);
	if (is_compressed(stored))
		return next_unpacked(stored, record);
	if (stored->result == CAPTURE_FAILED)
		*err = stream->error;
	*record = stored->record;
	return stored->result;
}

void capture_stream_scan(const struct capture_stream *stream,
			 void (*take)(void *context, const struct record *record), void *context)
{
	struct capture_stream ahead = { .file = stream->file,
					.offset = sizeof(struct ttr_file_header) };
	off_t resume = ftello(stream->file);
	struct record record;

	if (stream->start < 0 || fseeko(stream->file, stream->start, SEEK_SET))
		return;
	while (!capture_stream_next(&ahead, NULL, &record, ERROR_IGNORED))
		take(context, &record);
	capture_stream_close(&ahead);
	fseeko(stream->file, resume, SEEK_SET);
}

u64 capture_stream_position(const struct capture_stream *stream)
{
	return stream->ring[stream->first % STREAM_READ_AHEAD].end;
}

struct ttr_end capture_stream_peek_end(const struct capture_stream *stream)
{
	struct {
		struct ttr_header header;
		struct ttr_end end;
	} last;
	int fd = fileno(stream->file);
	struct stat status;
	off_t offset = fstat(fd, &status) ? -1 : status.st_size - (off_t)sizeof(last);

	if (offset < 0 || pread(fd, &last, sizeof(last), offset) != sizeof(last) ||
	    last.header.checksum !=
		    record_header(RECORD(TTR_END, last.header.time, &last.end), offset).checksum)
		return (struct ttr_end){ 0 };
	return last.end;
}

void capture_stream_close(struct capture_stream *stream)
{
	for (size_t i = 0; i < STREAM_READ_AHEAD; i++) {
		free(stream->ring[i].body);
		free(stream->ring[i].unpacked);
		ZSTD_freeDCtx(stream->ring[i].zstd);
	}
}
