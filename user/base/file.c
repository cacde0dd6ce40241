// SPDX-License-Identifier: MIT
#include "base/file.h"

#include <fcntl.h>
#include <glob.h>
#include <stdarg.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/text.h"

#define READ_SIZE (16 * KIB)

char *path_format(char path[PATH_MAX + 1], const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(path, PATH_MAX + 1, format, args);
	va_end(args);
	return path;
}

static int natural_order(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

string_list directory_find(const char *directory, const char *pattern)
{
	VEC(char) quoted __free(vec) = { 0 };
	string_list paths = { 0 };
	glob_t found = { 0 };

	for (; *directory; directory++) {
		if (strchr("*?[\\", *directory))
			vec_push(&quoted, '\\');
		vec_push(&quoted, *directory);
	}
	vec_push(&quoted, '/');
	vec_append(&quoted, pattern, strlen(pattern) + 1);
	glob(quoted.at, GLOB_NOSORT, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		vec_push(&paths, xstrdup(found.gl_pathv[i]));
	vec_sort(&paths, natural_order);
	globfree(&found);
	return paths;
}

string_list file_lines(FILE *file)
{
	string_list lines = { 0 };
	char *line __free(memory) = NULL;
	size_t size = 0;

	if (!file)
		return lines;
	while (getline(&line, &size, file) > 0)
		vec_push(&lines, allocated(strndup(line, strcspn(line, "\n"))));
	fclose(file);
	return lines;
}

/* Merely opening a device can have side effects, so check the type with stat() first. */
int file_open_regular(const char *path, u64 *size, struct error *err)
{
	struct stat status;
	int fd;

	if (stat(path, &status))
		return fail(err, "cannot open %s: %m", path);
	if (!S_ISREG(status.st_mode))
		return fail(err, "%s is not a regular file", path);
	*size = status.st_size;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	return fd < 0 ? fail(err, "cannot open %s: %m", path) : fd;
}

bool file_begins_with(const char *path, const char *magic)
{
	ssize_t length = strlen(magic);
	char *start __free(memory) = xcalloc(length, 1);
	int fd __free(fd) = file_open_regular(path, &(u64){ 0 }, ERROR_IGNORED);

	return fd >= 0 && read(fd, start, length) == length && !memcmp(start, magic, length);
}

/* Files in /proc report a size of zero, so the limit is also checked while reading. */
char *file_read_text(const char *path, size_t limit, size_t *length, struct error *err)
{
	VEC(char) bytes __free(vec) = { 0 };
	char *text = NULL;
	ssize_t got = 0;
	u64 size;
	int fd __free(fd) = file_open_regular(path, &size, err);

	if (fd < 0)
		return NULL;
	while (max(size, bytes.count) <= limit &&
	       (got = read(fd, vec_reserve(&bytes, READ_SIZE), READ_SIZE)) > 0)
		bytes.count += got;
	if (max(size, bytes.count) > limit)
		error_format(err, "%s exceeds the limit of %zu MiB", path, limit / MIB);
	else if (got < 0)
		error_format(err, "cannot read %s: %m", path);
	else if (!(text = text_of_file(bytes.at, bytes.count, length)))
		error_format(err, "cannot read %s as UTF-16: save it as UTF-8", path);
	return text;
}

u64 file_modified(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISREG(status.st_mode) ? timespec_ns(status.st_mtim) : 0;
}

bool file_is_newer(const char *path, u64 time)
{
	return time && file_modified(path) > time;
}
