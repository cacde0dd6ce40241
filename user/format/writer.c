// SPDX-License-Identifier: MIT
#include "format/writer.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#define BUFFER_SIZE (64 * KIB)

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

void writer_flush(struct writer *writer)
{
	write_all(writer, writer->buffer.at, writer->buffer.count);
	writer->buffer.count = 0;
}

static void append(struct writer *writer, const void *data, size_t size)
{
	writer->offset += size;
	if (writer->buffer.count + size > BUFFER_SIZE)
		writer_flush(writer);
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

void writer_put(struct writer *writer, const struct record *record)
{
	struct ttr_header header = record_header(record, writer->offset);

	append(writer, &header, sizeof(header));
	append(writer, record->fixed, record->fixed_size);
	append(writer, record->tail, record->tail_size);
}

void writer_free(struct writer *writer)
{
	vec_free(&writer->buffer);
}
