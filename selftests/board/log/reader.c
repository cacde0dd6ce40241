// SPDX-License-Identifier: MIT
#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "reader.h"

struct reader reader_open(const char *path)
{
	int fd = open(path, O_RDONLY);
	const uint8_t *data;
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		err(EXIT_TROUBLE, "%s", path);
	data = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	if (data == MAP_FAILED || memcmp(data, LOG_MAGIC, LOG_MAGIC_SIZE) != 0)
		errx(EXIT_TROUBLE, "%s was not written by scripts/board --log", path);
	return (struct reader){ .next = data + LOG_MAGIC_SIZE,
				.runs = data + LOG_MAGIC_SIZE,
				.end = data + status.st_size };
}

static void reader_check(bool whole)
{
	if (!whole)
		errx(EXIT_TROUBLE, "the log is cut short or damaged: did the run fail?");
}

bool reader_next_record(struct reader *reader)
{
	if (reader->next == reader->end)
		return false;
	reader_check((size_t)(reader->end - reader->next) >= sizeof(reader->record));
	memcpy(&reader->record, reader->next, sizeof(reader->record));
	reader->runs = reader->next + sizeof(reader->record);
	reader_check((size_t)(reader->end - reader->runs) >= reader->record.size);
	reader->next = reader->runs + reader->record.size;
	reader->start = reader->record.address;
	reader->stop = reader->record.address;
	return true;
}

static bool reader_next_part(struct reader *reader)
{
	while (reader_next_record(reader))
		if (reader->record.kind == LOG_PART)
			return true;
	return false;
}

struct reader reader_part(struct reader log, const char *name)
{
	struct reader part = { 0 };
	bool within = false;

	while (reader_next_part(&log)) {
		if (within)
			part.end = log.runs - sizeof(log.record);
		within =
			log.record.size == strlen(name) && !memcmp(log.runs, name, log.record.size);
		if (within)
			part = log;
	}
	if (!part.next)
		errx(EXIT_TROUBLE, "the log has no part named '%s'", name);
	part.runs = part.next;
	return part;
}

static uint64_t reader_varint(struct reader *reader)
{
	uint64_t value = 0;

	for (unsigned int shift = 0;; shift += 7) {
		reader_check(reader->runs < reader->next && shift < 64);
		value |= (uint64_t)(*reader->runs & ~LOG_VARINT_MORE) << shift;
		if (!(*reader->runs++ & LOG_VARINT_MORE))
			return value;
	}
}

bool reader_next_run(struct reader *reader, int trace_id)
{
	uint64_t zigzag;

	while (reader->runs == reader->next) {
		if (!reader_next_record(reader))
			return false;
		if (reader->record.kind != LOG_TRACED ||
		    (trace_id != ANY_TRACE_ID && reader->record.trace_id != trace_id))
			reader->runs = reader->next;
	}
	zigzag = reader_varint(reader);
	reader->start = reader->stop + ((zigzag >> 1) ^ -(zigzag & 1)) * LOG_INSN_SIZE;
	reader->stop = reader->start + reader_varint(reader) * LOG_INSN_SIZE;
	return true;
}
