// SPDX-License-Identifier: MIT
#include "output/file.h"

#include <elf.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "format/ttr.h"
#include "input/perf/layout.h"
#include "output/export/symfs.h"

/* A perf.data that we exported has its code beside it. */
static bool is_exported(const char *path)
{
	char *beside = xasprintf("%s" SYMFS_SUFFIX, path);
	bool has = !access(beside, F_OK);

	free(beside);
	return has;
}

/* A slip such as `-o *.ttr` must not overwrite a file that cannot be made again. */
static const char *protected_kind(const char *path)
{
	if (file_begins_with(path, PERF_MAGIC))
		return is_exported(path) ? NULL : "a recording";
	if (file_begins_with(path, ELFMAG))
		return "an ELF file";
	return file_begins_with(path, TTR_MAGIC) ? "a recording" : NULL;
}

/* Copies the old file's mode. If another user owns it, it can only remove permissions. */
static void keep_mode(int fd, const char *path)
{
	struct stat earlier, created;

	if (stat(path, &earlier) || fstat(fd, &created))
		return;
	if (earlier.st_uid != created.st_uid)
		earlier.st_mode &= created.st_mode;
	fchmod(fd, earlier.st_mode & ACCESSPERMS);
}

static void release(struct output_file *file)
{
	draft_end(file->draft);
	free(file->path);
}

static int open_drafted(struct output_file *file, const char *path, bool private, struct error *err)
{
	const char *kind;
	int fd;

	*file = (struct output_file){ .draft = draft_begin(path) };
	if (!file->draft)
		return fail(err, "cannot create %s: %m", path);
	file->path = xstrdup(draft_path(file->draft));
	kind = protected_kind(file->path);
	fd = kind ? -1 : draft_create(file->draft, "", private ? MODE_PRIVATE : DEFFILEMODE);
	if (fd >= 0) {
		if (!private)
			keep_mode(fd, file->path);
		file->stream = allocated(fdopen(fd, "w"));
		return 0;
	}
	if (kind)
		error_format(err, "%s is %s: remove it, or choose another name with -o", path,
			     kind);
	else
		error_format(err, "cannot create %s: %m", path);
	release(file);
	return -1;
}

int output_file_open(struct output_file *file, const char *path, struct error *err)
{
	int fd;

	if (!strcmp(path, "-")) {
		*file = (struct output_file){ stdout, xstrdup("to standard output"), NULL };
		return 0;
	}
	if (!path_is_stream(path))
		return open_drafted(file, path, false, err);
	fd = stream_open(path);
	if (fd < 0)
		return fail(err, "cannot create %s: %m", path);
	*file = (struct output_file){ allocated(fdopen(fd, "w")), xstrdup(path), NULL };
	return 0;
}

int output_file_open_private(struct output_file *file, const char *path, struct error *err)
{
	if (path_is_stream(path))
		return fail(
			err,
			"cannot write %s: this format needs a file, since it writes other files next to it",
			path);
	return open_drafted(file, path, true, err);
}

int output_file_close(struct output_file *file, struct error *err)
{
	bool failed = fflush(file->stream) || ferror(file->stream);
	int ret = 0;

	if (file->stream != stdout)
		failed |= fclose(file->stream);
	if (failed)
		ret = fail(err, "cannot write %s: %m", file->path);
	else if (file->draft)
		ret = draft_publish(file->draft, err);
	release(file);
	return ret;
}

void output_file_abandon(struct output_file *file)
{
	if (file->stream != stdout)
		fclose(file->stream);
	release(file);
}
