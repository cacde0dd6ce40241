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

#include "base/vec.h"

struct entry {
	char *path;
	bool directory;
};

struct draft {
	char *path;
	char *home, *root; /* the directory that the files are bound for, and ours within it */
	char *stem;	   /* what @path adds to @home */
	pid_t owner;	   /* a child that has not yet executed its program is not */
	bool spares_files;
	VEC(struct entry) entries; /* each after its directory */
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

/* Only with O_CREAT does the kernel refuse a FIFO that another user has planted in /tmp. */
int stream_open(const char *path)
{
	bool descriptor = names_descriptor(path);
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | (descriptor ? O_TRUNC : 0),
		      MODE_PRIVATE);
	struct stat status;

	if (fd < 0 || descriptor || (!fstat(fd, &status) && !S_ISREG(status.st_mode)))
		return fd;
	/* A file has taken its place meanwhile. */
	close(fd);
	errno = EEXIST;
	return -1;
}

/*
 * For free(); or NULL, with errno. The kernel is the one to follow a link, because it refuses one
 * that another user has planted in /tmp, and realpath() would not.
 */
static char *follow_link(const char *path)
{
	char *target, *link;
	struct stat status;
	int handle;

	if (lstat(path, &status) || !S_ISLNK(status.st_mode))
		return xstrdup(path);
	handle = open(path, O_PATH | O_CLOEXEC);
	if (handle < 0)
		return NULL;
	link = xasprintf("/proc/self/fd/%d", handle);
	/* No draft belongs among the devices. */
	if (!fstat(handle, &status) && (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
		target = realpath(link, NULL);
	else
		target = xstrdup(path);
	free(link);
	close(handle);
	return target;
}

static sigset_t hold_signals(void)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	return before;
}

static void release_signals(const sigset_t *before)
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

/* A directory that is there already may be a mount, or the only place that can be written. */
static void choose_home(struct draft *draft)
{
	char *parent = xstrdup(draft->path), *name = xstrdup(draft->path);
	struct stat status;
	bool inside = !stat(draft->path, &status) && S_ISDIR(status.st_mode);

	draft->home = xstrdup(inside ? draft->path : dirname(parent));
	draft->stem = inside ? xstrdup("") : xasprintf("/%s", basename(name));
	free(parent);
	free(name);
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
	before = hold_signals();
	if (mkdtemp(draft->root))
		current = draft;
	else
		draft_free(draft);
	release_signals(&before);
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

/* A failure shows when the file is created. */
static void make_directories(struct draft *draft, char *path)
{
	for (char *slash = path + strlen(draft->root); (slash = strchr(slash + 1, '/'));
	     *slash = '/') {
		*slash = '\0';
		if (!mkdir(path, S_IRWXU))
			vec_push(&draft->entries, (struct entry){ xstrdup(path), true });
	}
}

int draft_create(struct draft *draft, const char *ending, mode_t mode)
{
	char *path = xasprintf("%s%s%s", draft->root, draft->stem, ending);
	sigset_t before = hold_signals();
	int fd;

	make_directories(draft, path);
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	if (fd < 0)
		free(path);
	else
		vec_push(&draft->entries, (struct entry){ path, false });
	release_signals(&before);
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

/* A link is no directory, so nothing is moved through one. */
static int check_place(const struct draft *draft, const struct entry *entry, const char *place,
		       struct error *err)
{
	struct stat status;

	if (lstat(place, &status))
		return 0;
	if (entry->directory ? S_ISDIR(status.st_mode) :
			       !S_ISDIR(status.st_mode) && !draft->spares_files)
		return 0;
	return fail(err, "%s is in the way of a %s: remove it, or choose another name with -o",
		    place, entry->directory ? "directory" : "file");
}

static int move_to_place(__maybe_unused const struct draft *draft, const struct entry *entry,
			 const char *place, struct error *err)
{
	bool went_with_directory = access(entry->path, F_OK) && errno == ENOENT;

	if (went_with_directory || (entry->directory && !access(place, F_OK)) ||
	    !rename(entry->path, place))
		return 0;
	return fail(err, "cannot write %s: %m", place);
}

static int for_each_place(const struct draft *draft, typeof(check_place) *visit, struct error *err)
{
	int ret = 0;

	for (size_t i = 0; i < draft->entries.count && !ret; i++) {
		const struct entry *entry = &draft->entries.at[i];
		char *place = xasprintf("%s%s", draft->home, entry->path + strlen(draft->root));

		ret = visit(draft, entry, place, err);
		free(place);
	}
	return ret;
}

int draft_publish(struct draft *draft, struct error *err)
{
	sigset_t before = hold_signals();
	int ret = for_each_place(draft, check_place, err);

	ret = ret ?: for_each_place(draft, move_to_place, err);
	release_signals(&before);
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
