// SPDX-License-Identifier: MIT
#include "capture/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

/*
 * A link stays, and the file that it leads to is replaced. The kernel is the one to follow it,
 * because it refuses a link that another user has planted in /tmp, and realpath() would not.
 */
static int follow_link(struct destination *destination)
{
	int handle = open(destination->name, O_PATH | O_CLOEXEC);
	char *link, *target;

	if (handle < 0)
		return -1;
	link = xasprintf("/proc/self/fd/%d", handle);
	target = realpath(link, NULL);
	free(link);
	close(handle);
	if (!target)
		return -1;
	free(destination->name);
	destination->name = target;
	return 0;
}

/* mkostemp() makes it private to its owner, as a record of all that a program did should be. */
static int open_temporary(struct destination *destination)
{
	struct stat status;
	char *temporary;
	int fd;

	if (!lstat(destination->name, &status) && S_ISLNK(status.st_mode) &&
	    follow_link(destination))
		return -1;
	temporary = xasprintf("%s.XXXXXX", destination->name);
	fd = mkostemp(temporary, O_CLOEXEC);
	if (fd < 0)
		free(temporary);
	else
		destination->temporary = temporary;
	return fd;
}

/* A file that the shell has made for it is as open as the umask allows. */
static int open_standard_output(void)
{
	struct stat status;

	if (!fstat(STDOUT_FILENO, &status) && S_ISREG(status.st_mode))
		fchmod(STDOUT_FILENO, status.st_mode & S_IRWXU);
	return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

int destination_open(struct destination *destination, const char *path, struct error *err)
{
	bool standard = !strcmp(path, "-");
	struct stat status;

	destination->name = xstrdup(standard ? "standard output" : path);
	if (standard)
		destination->fd = open_standard_output();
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
	bool displaces;
	char *old;
	int ret;

	/* An empty file must not displace a real capture. */
	if (stat(path, &status) || !status.st_size)
		return 0;
	old = xasprintf("%s.old", path);
	displaces = !lstat(old, &status);
	ret = rename(path, old);
	if (!ret)
		notify(notice, "the earlier %s is now %s%s", path, old,
		       displaces ? ", in place of an older one" : "");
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
