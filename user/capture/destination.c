// SPDX-License-Identifier: MIT
#include "capture/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

static int open_draft(struct destination *destination, const char *path)
{
	destination->draft = draft_begin(path);
	if (!destination->draft)
		return -1;
	free(destination->name);
	destination->name = xstrdup(draft_path(destination->draft));
	return draft_create(destination->draft, "", MODE_PRIVATE);
}

/* A file that the shell created by redirection may be readable by others, so restrict it. */
static int make_private(int fd)
{
	struct stat status;

	if (fd >= 0 && !fstat(fd, &status) && S_ISREG(status.st_mode))
		fchmod(fd, status.st_mode & S_IRWXU);
	return fd;
}

int destination_open(struct destination *destination, const char *path, struct error *err)
{
	bool standard = !strcmp(path, "-");

	destination->name = xstrdup(standard ? "standard output" : path);
	if (standard)
		destination->fd =
			make_private(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
	else if (path_is_stream(path))
		destination->fd = make_private(stream_open(path));
	else
		destination->fd = open_draft(destination, path);
	if (destination->fd < 0)
		return destination_fail(destination, errno, err);
	if (isatty(destination->fd))
		return fail(err, "%s is a terminal: send the capture to a pipe or a file",
			    destination->name);
	/* If it is a pipe, a larger buffer means fewer wake-ups at both ends. */
	fcntl(destination->fd, F_SETPIPE_SZ, MIB);
	return 0;
}

int destination_move_aside(const char *path, notice_fn *notice, struct error *err)
{
	const char *old = path_of("%s.old", path);
	struct stat status;
	bool displaces = !lstat(old, &status);

	/* An empty file must not displace a real capture. */
	if (stat(path, &status) || !status.st_size)
		return 0;
	if (rename(path, old))
		return fail(err, "cannot move %s aside: %m", path);
	notify(notice, "the earlier %s is now %s%s", path, old,
	       displaces ? ", in place of an older one" : "");
	return 0;
}

void destination_commit(struct destination *destination, notice_fn *notice)
{
	struct draft *draft = destination->draft;
	struct error err;

	if (!draft)
		return;
	destination->draft = NULL;
	if (!destination_move_aside(destination->name, notice, &err) &&
	    !draft_publish(draft, &err)) {
		draft_end(draft);
		return;
	}
	free(destination->name);
	destination->name = draft_keep(draft);
	notify(notice, "%s; this capture is in %s", err.text, destination->name);
}

static const char *write_remedy(int error)
{
	switch (error) {
	case ENOSPC:
	case EDQUOT:
		return "free some space, or choose another path with -o";
	case EPIPE:
		return "the reader must read the capture to its end";
	default:
		return "choose another path with -o";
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

	draft_end(destination->draft);
	destination->draft = NULL;
	destination->fd = -1;
	return destination->name && fd >= 0 && close(fd) ? errno : 0;
}

void destination_free(struct destination *destination)
{
	destination_close(destination);
	free(destination->name);
}
