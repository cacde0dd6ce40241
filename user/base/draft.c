// SPDX-License-Identifier: MIT
#include "base/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

struct draft_entry {
	char *path;
	bool directory;
};

struct draft {
	char *path;
	char *home, *root; /* the destination directory, and our hidden directory in it */
	char *stem;	   /* the part of @path after @home */
	pid_t owner;	   /* a forked child must not remove the files */
	bool spares_files;
	VEC(struct draft_entry) entries; /* a directory comes before its contents */
};

static struct draft *volatile current;

static bool names_descriptor(const char *path)
{
	return !strcmp(path, "/dev/stdout") || !strcmp(path, "/dev/stderr") ||
	       !fnmatch("/dev/fd/*", path, FNM_PATHNAME) ||
	       !fnmatch("/proc/*/fd/*", path, FNM_PATHNAME);
}

/* A rename would replace a device or a FIFO, and would miss the file behind a descriptor. */
bool path_is_stream(const char *path)
{
	struct stat status;

	if (!*path || path[strlen(path) - 1] == '/' || names_descriptor(path))
		return true;
	return !stat(path, &status) && !S_ISREG(status.st_mode);
}

/* O_CREAT makes the kernel refuse another user's FIFO in /tmp (fs.protected_fifos). */
int stream_open(const char *path)
{
	bool descriptor = names_descriptor(path);
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | (descriptor ? O_TRUNC : 0),
		      MODE_PRIVATE);
	struct stat status;

	if (fd < 0 || descriptor || (!fstat(fd, &status) && !S_ISREG(status.st_mode)))
		return fd;
	/* A regular file has replaced the stream since the caller checked. */
	close(fd);
	errno = EEXIST;
	return -1;
}

/*
 * Resolves a symbolic link. Returns a path to free(), or NULL with errno. open() follows the link,
 * because it enforces fs.protected_symlinks and realpath() does not.
 */
static char *follow_link(const char *path)
{
	struct stat status;
	int handle __free(fd) = -1;

	if (lstat(path, &status) || !S_ISLNK(status.st_mode))
		return xstrdup(path);
	handle = open(path, O_PATH | O_CLOEXEC);
	if (handle < 0)
		return NULL;
	/* Do not resolve a link to a device, or the draft would be created in /dev. */
	if (!fstat(handle, &status) && (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
		return realpath(path_of_fd(handle), NULL);
	return xstrdup(path);
}

static sigset_t block_signals(void)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	return before;
}

static void restore_signals(const sigset_t *before)
{
	pthread_sigmask(SIG_SETMASK, before, NULL);
}

static void draft_free(struct draft *draft)
{
	vec_for_each(entry, &draft->entries)
		free(entry->path);
	vec_free(&draft->entries);
	free(draft->root);
	free(draft->home);
	free(draft->stem);
	free(draft->path);
	free(draft);
}

/* Work inside an existing directory: it may be a mount point, or its parent read-only. */
static void choose_home(struct draft *draft)
{
	char *parent = path_of("%s", draft->path), *name = path_of("%s", draft->path);
	struct stat status;
	bool inside = !stat(draft->path, &status) && S_ISDIR(status.st_mode);

	draft->home = xstrdup(inside ? draft->path : dirname(parent));
	draft->stem = inside ? xstrdup("") : xasprintf("/%s", basename(name));
}

struct draft *draft_begin(const char *path)
{
	struct draft *draft;
	sigset_t before;
	char *target;

	errno = ENOENT;
	target = *path ? follow_link(path) : NULL;
	if (!target)
		return NULL;
	draft = xnew(struct draft);
	draft->path = target;
	choose_home(draft);
	draft->root = xasprintf("%s/.tracetool-XXXXXX", draft->home);
	draft->owner = getpid();
	before = block_signals();
	if (mkdtemp(draft->root))
		current = draft;
	else
		draft_free(draft);
	restore_signals(&before);
	return current;
}

const char *draft_path(const struct draft *draft)
{
	return draft->path;
}

void draft_spare_files(struct draft *draft)
{
	draft->spares_files = true;
}

/* Errors are ignored here, because creating the file then fails. */
static void make_directories(struct draft *draft, char *path)
{
	for (char *slash = path + strlen(draft->root); (slash = strchr(slash + 1, '/'));
	     *slash = '/') {
		*slash = '\0';
		if (!mkdir(path, S_IRWXU))
			vec_push(&draft->entries, (struct draft_entry){ xstrdup(path), true });
	}
}

int draft_create(struct draft *draft, const char *ending, mode_t mode)
{
	char *path = xasprintf("%s%s%s", draft->root, draft->stem, ending);
	sigset_t before = block_signals();
	int fd;

	make_directories(draft, path);
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	if (fd < 0)
		free(path);
	else
		vec_push(&draft->entries, (struct draft_entry){ path, false });
	restore_signals(&before);
	return fd;
}

int draft_write(struct draft *draft, const char *ending, const void *data, size_t size,
		struct error *err)
{
	int fd = draft_create(draft, ending, MODE_PRIVATE);

	if (fd >= 0) {
		FILE *file = allocated(fdopen(fd, "w"));
		bool whole = fwrite(data, 1, size, file) == size;

		if (!fclose(file) && whole)
			return 0;
	}
	return fail(err, "cannot write %s%s: %m", draft->path, ending);
}

/* lstat() does not see a link as a directory, so no file is moved through a link. */
static int check_destination(const struct draft *draft, const struct draft_entry *entry,
			     const char *destination, struct error *err)
{
	struct stat status;

	if (lstat(destination, &status))
		return 0;
	if (entry->directory ? S_ISDIR(status.st_mode) :
			       !S_ISDIR(status.st_mode) && !draft->spares_files)
		return 0;
	return fail(err, "%s is in the way of a %s: remove it, or choose another name with -o",
		    destination, entry->directory ? "directory" : "file");
}

static int move_to_destination(__maybe_unused const struct draft *draft,
			       const struct draft_entry *entry, const char *destination,
			       struct error *err)
{
	bool moved_with_directory = access(entry->path, F_OK) && errno == ENOENT;

	if (moved_with_directory || (entry->directory && !access(destination, F_OK)) ||
	    !rename(entry->path, destination))
		return 0;
	return fail(err, "cannot write %s: %m", destination);
}

static int for_each_destination(const struct draft *draft, typeof(check_destination) *visit,
				struct error *err)
{
	int ret = 0;

	for (size_t i = 0; i < draft->entries.count && !ret; i++) {
		const struct draft_entry *entry = &draft->entries.at[i];
		const char *ending = entry->path + strlen(draft->root);

		ret = visit(draft, entry, path_of("%s%s", draft->home, ending), err);
	}
	return ret;
}

int draft_publish(struct draft *draft, struct error *err)
{
	sigset_t before = block_signals();
	int ret = for_each_destination(draft, check_destination, err);

	ret = ret ?: for_each_destination(draft, move_to_destination, err);
	restore_signals(&before);
	return ret;
}

char *draft_keep(struct draft *draft)
{
	char *path = xstrdup(draft->entries.at[0].path);

	current = NULL;
	draft_free(draft);
	return path;
}

void draft_discard(void)
{
	const struct draft *draft = current;

	if (!draft || draft->owner != getpid())
		return;
	for (size_t i = draft->entries.count; i--;)
		unlinkat(AT_FDCWD, draft->entries.at[i].path,
			 draft->entries.at[i].directory ? AT_REMOVEDIR : 0);
	rmdir(draft->root);
}

void draft_end(struct draft *draft)
{
	if (!draft)
		return;
	draft_discard();
	current = NULL;
	draft_free(draft);
}
