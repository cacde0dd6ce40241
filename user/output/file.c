// SPDX-License-Identifier: MIT
#include "output/file.h"

#include <elf.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "format/ttr.h"
#include "input/perf/layout.h"
#include "output/symfs.h"

static bool is_link(const char *path)
{
	struct stat status;

	return !lstat(path, &status) && S_ISLNK(status.st_mode);
}

/* A rename would replace a device or a FIFO, and would miss the descriptor behind /dev/stdout. */
static bool is_stream(const char *path)
{
	struct stat status;

	if (!*basename(path) || (!stat(path, &status) && !S_ISREG(status.st_mode)))
		return true;
	return !strcmp(path, "/dev/stdout") || !strcmp(path, "/dev/stderr") ||
	       !strncmp(path, "/dev/fd/", strlen("/dev/fd/")) ||
	       !strncmp(path, "/proc/", strlen("/proc/"));
}

/* A perf.data that we exported has its code beside it. */
static bool is_exported(const char *path)
{
	char *beside = xasprintf("%s" SYMFS_SUFFIX, path);
	bool has = !access(beside, F_OK);

	free(beside);
	return has;
}

/* One word too few, as in `-o *.ttr`, would otherwise cost what may not be made again. */
static const char *precious_kind(const char *path)
{
	if (file_begins_with(path, PERF_MAGIC))
		return is_exported(path) ? NULL : "a recording";
	if (file_begins_with(path, ELFMAG))
		return "an ELF file";
	return file_begins_with(path, TTR_MAGIC) ? "a recording" : NULL;
}

static FILE *create_in_draft(struct output_file *file, bool private)
{
	struct stat earlier;
	int fd;

	file->draft = draft_begin(file->path);
	if (!file->draft)
		return NULL;
	fd = draft_create(file->draft, "", private ? MODE_PRIVATE : DEFFILEMODE);
	if (fd < 0)
		return NULL;
	if (!private && !stat(file->path, &earlier))
		fchmod(fd, earlier.st_mode & ACCESSPERMS);
	return allocated(fdopen(fd, "w"));
}

static void release(struct output_file *file)
{
	draft_end(file->draft);
	free(file->path);
}

/* A link stays, and the file that it leads to is replaced. */
static int open_drafted(struct output_file *file, const char *path, bool private, struct error *err)
{
	const char *kind;

	*file = (struct output_file){ .path = is_link(path) ? realpath(path, NULL) :
							      xstrdup(path) };
	if (!file->path)
		return fail(err, "cannot follow the link %s: %m", path);
	kind = precious_kind(file->path);
	if (kind) {
		error_format(err, "%s is %s: remove it, or choose another name with -o", path,
			     kind);
	} else {
		file->stream = create_in_draft(file, private);
		if (file->stream)
			return 0;
		error_format(err, "cannot create %s: %m", path);
	}
	release(file);
	return -1;
}

int output_file_open(struct output_file *file, const char *path, struct error *err)
{
	bool standard = !strcmp(path, "-");

	if (!standard && !is_stream(path))
		return open_drafted(file, path, false, err);
	*file = (struct output_file){ .stream = standard ? stdout : fopen(path, "we") };
	if (!file->stream)
		return fail(err, "cannot create %s: %m", path);
	file->path = xstrdup(standard ? "to standard output" : path);
	return 0;
}

int output_file_open_private(struct output_file *file, const char *path, struct error *err)
{
	if (is_stream(path))
		return fail(err, "cannot write %s: this format needs a file, with room beside it",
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
