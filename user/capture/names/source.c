// SPDX-License-Identifier: MIT
#include "capture/names/source.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/procfs.h"
#include "base/text.h"

/* A file's times, and a process's start, are only as exact as the kernel's tick. */
#define TICKS_NS (NS_PER_SECOND / 20)
/* More than the largest record, so that each read consumes something. */
#define READ_SIZE_MAX (4 * JIT_SIZE_MAX)

static struct name_source *new_source(s32 pid, int directory, int file, char *path)
{
	struct name_source *source;

	if (directory < 0 && file < 0) {
		free(path);
		return NULL;
	}
	source = xnew(struct name_source);
	*source = (struct name_source){ path, directory, file, file >= 0, .parser.pid = pid };
	return source;
}

static struct name_source *new_map(s32 pid, s32 own_id, int directory, uid_t owner, u64 started)
{
	struct name_source *source =
		new_source(pid, directory, -1, xasprintf("/tmp/perf-%d.map", own_id));

	if (source) {
		source->has_own_id = own_id != pid;
		source->owner = owner;
		source->started = started;
	}
	return source;
}

struct name_source *name_source_open(const struct code_mapping *mapping)
{
	s32 pid = mapping->pid;

	if (mapping->held && jitdump_is_named(mapping->name))
		return new_source(pid, -1, fcntl(mapping->fd, F_DUPFD_CLOEXEC, 0),
				  text_clean(xstrdup(mapping->name)));
	return new_map(pid, procfs_own_id_of(pid),
		       open(path_of("/proc/%d/root/tmp", pid), O_PATH | O_DIRECTORY | O_CLOEXEC),
		       procfs_owner_of(pid), procfs_start_of(pid));
}

/* The child may have exited already, so most of this is taken from its parent. */
struct name_source *name_source_of_child(const struct name_source *parent, s32 pid)
{
	return new_map(pid, parent->has_own_id ? procfs_own_id_of(pid) : pid,
		       fcntl(parent->directory, F_DUPFD_CLOEXEC, 0), parent->owner,
		       procfs_start_of(pid) ?: parent->started);
}

/* Anyone can make a file in /tmp, and an earlier process may have had the same ID. */
static void open_map(struct name_source *source, notice_fn *notice)
{
	int handle __free(fd) =
		openat(source->directory, basename(source->path), O_PATH | O_NOFOLLOW | O_CLOEXEC);
	struct stat status;

	if (handle < 0 || fstat(handle, &status) ||
	    timespec_ns(status.st_mtim) + TICKS_NS < source->started)
		return;
	source->refused =
		!S_ISREG(status.st_mode) || (status.st_uid && status.st_uid != source->owner);
	if (source->refused)
		notify(notice, "not using %s: it is not a regular file of process %d's user",
		       source->path, source->parser.pid);
	else
		source->file = open(path_of_fd(handle), O_RDONLY | O_CLOEXEC);
}

/* Reads the bytes before the parser's position. */
static void read_last_bytes(const struct name_source *source, u8 *bytes)
{
	size_t size = min(source->parser.offset, sizeof(source->last_bytes));

	memset(bytes, 0, sizeof(source->last_bytes));
	if (pread(source->file, bytes, size, source->parser.offset - size) < 0)
		bytes[0] = ~source->last_bytes[0];
}

/* Java writes its whole map again each time that it is asked for one. */
static void restart_if_rewritten(struct name_source *source)
{
	u8 bytes[sizeof(source->last_bytes)];

	read_last_bytes(source, bytes);
	if (!source->is_dump && memcmp(bytes, source->last_bytes, sizeof(bytes)) != 0)
		source->parser.offset = source->parser.line_number = 0;
}

static bool parse_some(struct name_source *source, bool is_last)
{
	struct jit_parser *parser = &source->parser;
	u64 offset = parser->offset, left = source->size_seen - min(offset, source->size_seen);
	u8 *data __free(memory) = xrealloc(NULL, min(left, READ_SIZE_MAX) + 1, 1);
	ssize_t size = pread(source->file, data, min(left, READ_SIZE_MAX), offset);

	if (size > 0)
		(source->is_dump ? jitdump_parse : perf_map_parse)(parser, data, size,
								   is_last && (u64)size == left);
	return parser->offset > offset && parser->offset < source->size_seen && !parser->stopped;
}

void name_source_read(struct name_source *source, bool is_last, notice_fn *notice)
{
	struct stat status;

	if (source->file < 0 && !source->refused)
		open_map(source, notice);
	if (source->file < 0 || fstat(source->file, &status))
		return;
	if (!source->parser.stopped && (is_last || (u64)status.st_size != source->size_seen)) {
		source->size_seen = status.st_size;
		restart_if_rewritten(source);
		while (parse_some(source, is_last))
			;
		read_last_bytes(source, source->last_bytes);
	}
}

void name_source_close(struct name_source *source)
{
	if (!source)
		return;
	fd_close(source->directory);
	fd_close(source->file);
	jit_parser_free(&source->parser);
	free(source->path);
	free(source);
}
