// SPDX-License-Identifier: MIT
#include "format/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

#define BUFFER_SIZE (64 * KIB)
/* More compresses better, but nothing drains the trace ring while it is being compressed. */
#define PENDING_MAX (768 * KIB)
#define PENDING_NS NS_PER_SECOND
#define ZSTD_LEVEL 1

static void write_all(struct writer *writer, const u8 *data, size_t size)
{
	while (size && !writer->error) {
		ssize_t done = write(writer->fd, data, size);

		if (done >= 0) {
			data += done;
			size -= done;
		} else if (errno == EAGAIN) {
			/* Another program that shares this output has made it non-blocking. */
			poll(&(struct pollfd){ .fd = writer->fd, .events = POLLOUT }, 1, -1);
		} else if (errno != EINTR) {
			writer->error = errno;
		}
	}
}

static void write_buffer(struct writer *writer)
{
	write_all(writer, writer->buffer.at, writer->buffer.count);
	writer->buffer.count = 0;
}

static void append(struct writer *writer, const void *data, size_t size)
{
	writer->offset += size;
	if (writer->buffer.count + size > BUFFER_SIZE)
		write_buffer(writer);
	if (size > BUFFER_SIZE)
		write_all(writer, data, size);
	else if (size)
		vec_append(&writer->buffer, data, size);
}

void writer_init(struct writer *writer, int fd)
{
	struct ttr_file_header header = record_file_header(TTR_VERSION);

	*writer = (struct writer){ .fd = fd };
	append(writer, &header, sizeof(header));
}

void writer_copy(struct writer *writer, const struct writer *other)
{
	int from __free(fd) = open(path_of_fd(other->fd), O_RDONLY | O_CLOEXEC);

	writer->buffer.count = writer->offset = 0;
	writer->error = from < 0 ? errno : other->error;
	while (!writer->error && writer->offset < other->offset) {
		ssize_t done = sendfile(writer->fd, from, NULL, other->offset - writer->offset);

		if (done > 0)
			writer->offset += done;
		else
			writer->error = done ? errno : EIO;
	}
	if (other->zstd)
		writer_compress(writer);
}

static void write_record(struct writer *writer, const struct record *record)
{
	struct ttr_header header = record_header(record, writer->offset);

	append(writer, &header, sizeof(header));
	append(writer, record->fixed, record->fixed_size);
	append(writer, record->tail, record->tail_size);
}

void writer_compress(struct writer *writer)
{
	writer->zstd = allocated(ZSTD_createCCtx());
}

static void write_pending(struct writer *writer)
{
	struct ttr_compressed fixed = { writer->pending.count, TTR_CODEC_ZSTD };
	size_t size = ZSTD_compressBound(fixed.size);
	u8 *packed;

	if (!fixed.size)
		return;
	packed = vec_reserve(&writer->packed, size);
	size = ZSTD_compressCCtx(writer->zstd, packed, size, writer->pending.at, fixed.size,
				 ZSTD_LEVEL);
	/* With that much room, it can fail only for lack of memory. */
	write_record(writer, RECORD(TTR_COMPRESSED | TTR_REQUIRED, 0, &fixed,
				    .tail = allocated(ZSTD_isError(size) ? NULL : packed),
				    .tail_size = size));
	writer->pending.count = 0;
}

void writer_put(struct writer *writer, const struct record *record)
{
	struct ttr_header header = record_bare_header(record);
	bool compress =
		writer->zstd && ttr_may_be_compressed(record->type) && header.size <= PENDING_MAX;

	if (!compress || writer->pending.count + header.size > PENDING_MAX)
		write_pending(writer);
	if (!compress) {
		write_record(writer, record);
		return;
	}
	if (!writer->pending.count)
		writer->pending_since = clock_now();
	vec_append(&writer->pending, &header, sizeof(header));
	if (record->fixed_size)
		vec_append(&writer->pending, record->fixed, record->fixed_size);
	if (record->tail_size)
		vec_append(&writer->pending, record->tail, record->tail_size);
}

void writer_flush(struct writer *writer)
{
	if (writer->pending.count && clock_now() - writer->pending_since >= PENDING_NS)
		write_pending(writer);
	write_buffer(writer);
}

void writer_flush_all(struct writer *writer)
{
	write_pending(writer);
	write_buffer(writer);
}

void writer_free(struct writer *writer)
{
	ZSTD_freeCCtx(writer->zstd);
	vec_free(&writer->pending);
	vec_free(&writer->packed);
	vec_free(&writer->buffer);
}
