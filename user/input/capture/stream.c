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

	*stream = (struct capture_stream){ file, sizeof(header), xcalloc(1, TTR_RECORD_MAX) };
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

enum capture_result capture_stream_next(struct capture_stream *stream, struct record *record,
					struct error *err)
{
	struct ttr_header header;
	enum capture_result result = read_exactly(stream->file, &header, sizeof(header), err);
	size_t size;

	if (result)
		return result;
	if (header.size > TTR_RECORD_MAX || header.size < sizeof(header) + header.fixed_size)
		return CAPTURE_DAMAGED;
	size = header.size - sizeof(header);
	result = read_exactly(stream->file, stream->body, size, err);
	if (result)
		return result == CAPTURE_EOF ? CAPTURE_TRUNCATED : result;

	*record = (struct record){
		.type = header.type,
		.time = header.time,
		.fixed = stream->body,
		.fixed_size = header.fixed_size,
		.tail = stream->body + header.fixed_size,
		.tail_size = size - header.fixed_size,
	};
	if (header.checksum != record_header(record, stream->offset).checksum)
		return CAPTURE_DAMAGED;
	stream->offset += header.size;
	return CAPTURE_OK;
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
	free(stream->body);
}
