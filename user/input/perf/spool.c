// SPDX-License-Identifier: MIT
#include "input/perf/spool.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* The default is not /tmp, which is often a tmpfs. */
static const char *spool_directory(void)
{
	const char *directory = getenv("TMPDIR");

	return directory && *directory ? directory : "/var/tmp";
}

int spool_fail(struct error *err)
{
	return fail(err, "cannot write a temporary file in %s: %m; set TMPDIR to another directory",
		    spool_directory());
}

int spool_create(struct error *err)
{
	char *path = xasprintf("%s/tracetool-XXXXXX", spool_directory());
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0)
		spool_fail(err);
	else
		unlink(path);
	free(path);
	return fd;
}

FILE *spool_open(struct error *err)
{
	int fd = spool_create(err);

	return fd < 0 ? NULL : allocated(fdopen(fd, "w+"));
}

int spool_write(int fd, const void *data, size_t size, struct error *err)
{
	for (size_t done = 0; done < size;) {
		ssize_t written = write(fd, (const u8 *)data + done, size - done);

		if (written < 0)
			return spool_fail(err);
		done += written;
	}
	return 0;
}

static int spool_copy(int fd, const struct input_probe *probe, struct error *err)
{
	int ret = spool_write(fd, probe->magic, probe->magic_size, err);
	u8 *data = xrealloc(NULL, INPUT_CHUNK_SIZE, 1);
	size_t size;

	while (!ret && (size = fread(data, 1, INPUT_CHUNK_SIZE, probe->file)))
		ret = spool_write(fd, data, size, err);
	free(data);
	return !ret && ferror(probe->file) ? fail(err, "cannot read it: %m") : ret;
}

int spool_probe(const struct input_probe *probe, struct error *err)
{
	struct stat status;
	int fd = fileno(probe->file);

	if (!fstat(fd, &status) && S_ISREG(status.st_mode)) {
		fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
		return fd < 0 ? fail(err, "cannot read it: %m") : fd;
	}
	fd = spool_create(err);
	if (fd >= 0 && spool_copy(fd, probe, err)) {
		close(fd);
		return -1;
	}
	return fd;
}
