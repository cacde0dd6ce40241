// SPDX-License-Identifier: MIT
#include "capture/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

/* mkostemp() makes it private to its owner, as a record of all that a program did should be. */
static int open_temporary(struct destination *destination)
{
	char *target = realpath(destination->name, NULL);
	char *temporary;
	struct stat status;
	int fd;

	/* A link stays, and the file that it leads to is replaced. */
	if (target && !lstat(destination->name, &status) && S_ISLNK(status.st_mode)) {
		free(destination->name);
		destination->name = xstrdup(target);
	}
	free(target);
	temporary = xasprintf("%s.XXXXXX", destination->name);
	fd = mkostemp(temporary, O_CLOEXEC);
	if (fd < 0)
		free(temporary);
	else
		destination->temporary = temporary;
	return fd;
}

int destination_open(struct destination *destination, const char *path, struct error *err)
{
	bool standard = !strcmp(path, "-");
	struct stat status;

	destination->name = xstrdup(standard ? "standard output" : path);
	if (standard)
		destination->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	else if (!stat(path, &status) && !S_ISREG(status.st_mode))
		destination->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	else
		destination->fd = open_temporary(destination);
	if (destination->fd < 0)
		return destination_fail(destination, errno, err);
	if (isatty(destination->fd))
		return fail(err, "%s is a terminal: send the capture to a pipe or a file",
			    destination->name);
	/* Fewer wake-ups for both ends, if it is a pipe. */
	fcntl(destination->fd, F_SETPIPE_SZ, MIB);
	return 0;
}

static int keep_earlier(const char *path, notice_fn *notice)
{
	struct stat status;
	char *old;
	int ret;

	/* An empty file must not displace a real capture. */
	if (stat(path, &status) || !status.st_size)
		return 0;
	old = xasprintf("%s.old", path);
	ret = rename(path, old);
	if (!ret)
		notify(notice, "the earlier %s is now %s", path, old);
	free(old);
	return ret;
}

void destination_commit(struct destination *destination, notice_fn *notice)
{
	char *unused = destination->temporary;

	if (!destination->temporary)
		return;
	if (keep_earlier(destination->name, notice) ||
	    rename(destination->temporary, destination->name)) {
		notify(notice, "cannot move %s aside: %m; this capture is in %s", destination->name,
		       destination->temporary);
		unused = destination->name;
		destination->name = destination->temporary;
	}
	free(unused);
	destination->temporary = NULL;
}

static const char *write_remedy(int error)
{
	switch (error) {
	case ENOSPC:
	case EDQUOT:
		return "free some space, or choose another place with -o";
	case EPIPE:
		return "the reader must read the capture to its end";
	default:
		return "choose another place with -o";
	}
}

int destination_fail(const struct destination *destination, int error, struct error *err)
{
	return fail(err, "cannot write %s: %s; %s", destination->name, strerror(error),
		    write_remedy(error));
}

int destination_close(struct destination *destination)
{
	int fd = destination->fd;

	if (destination->temporary)
		unlink(destination->temporary);
	free(destination->temporary);
	destination->temporary = NULL;
	destination->fd = -1;
	return destination->name && fd >= 0 && close(fd) ? errno : 0;
}

void destination_free(struct destination *destination)
{
	destination_close(destination);
	free(destination->name);
}
