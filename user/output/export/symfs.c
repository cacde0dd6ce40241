// SPDX-License-Identifier: MIT
#include "output/export/symfs.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "input/kernel.h"

#define PATH_LENGTH_MAX 240

struct copy {
	const struct image *image;
	u64 address; /* of a dump, whose name must give it; UINT64_MAX for a whole image */
	u64 start, end;
	char *path;
};

void symfs_init(struct symfs *symfs, struct draft *draft)
{
	*symfs = (struct symfs){ .draft = draft, .copies = TABLE(struct copy, end) };
}

void symfs_free(struct symfs *symfs)
{
	struct copy *copy;

	table_for_each(copy, &symfs->copies)
		free(copy->path);
	table_clear(&symfs->copies);
}

/* The name comes from the input, and must not lead out of the root. */
static bool is_plain_path(const char *path)
{
	const char *name = basename(path);

	return *path == '/' && name[strspn(name, ".")] && strlen(path) <= PATH_LENGTH_MAX &&
	       !strstr(path, "/..") && !strstr(path, "/./") && !strstr(path, "//");
}

static char *generate_path(struct symfs *symfs, const char *wanted)
{
	const char *name = basename(wanted);

	return xasprintf("/code.%zu/%.100s", ++symfs->generated,
			 name[strspn(name, ".")] ? name : "code");
}

/* If the path collides with another image's file or directory, use a generated path. */
static int create(struct symfs *symfs, struct copy *copy, const char *wanted)
{
	copy->path = is_plain_path(wanted) ? xstrdup(wanted) : generate_path(symfs, wanted);
	for (;;) {
		char *ending = xasprintf(SYMFS_SUFFIX "%s", copy->path);
		int fd = draft_create(symfs->draft, ending, MODE_PRIVATE);

		free(ending);
		if (fd >= 0 || (errno != EEXIST && errno != ENOTDIR))
			return fd;
		free(copy->path);
		copy->path = generate_path(symfs, wanted);
	}
}

/* Writes the copy as a sparse file, and closes @fd. */
static bool fill(int fd, const struct copy *copy)
{
	FILE *file = allocated(fdopen(fd, "w"));
	bool whole = !ftruncate(fd, copy->end - copy->start);

	for (u64 at = copy->start; whole && at < copy->end;) {
		struct hole hole = image_next_hole(copy->image, at);
		size_t size = min(hole.start, copy->end) - at;

		whole = !fseeko(file, at - copy->start, SEEK_SET) &&
			fwrite(copy->image->data + at, 1, size, file) == size;
		at = hole.end;
	}
	return !fclose(file) && whole;
}

static const char *add(struct symfs *symfs, const char *wanted, const struct copy *key,
		       struct error *err)
{
	struct copy *copy = table_get(&symfs->copies, key);
	int fd;

	if (copy->path)
		return copy->path;
	fd = create(symfs, copy, wanted);
	if (fd >= 0 && fill(fd, copy))
		return copy->path;
	error_format(err, "cannot write %s" SYMFS_SUFFIX "%s: %m", draft_path(symfs->draft),
		     copy->path);
	return NULL;
}

const char *symfs_add_image(struct symfs *symfs, const struct image *image, struct error *err)
{
	return add(symfs, image->name, &(struct copy){ image, UINT64_MAX, 0, image->size, NULL },
		   err);
}

const char *symfs_add_dump(struct symfs *symfs, const struct mapping *mapping, struct error *err)
{
	char *wanted = xasprintf(KERNEL_DUMP_FORMAT, mapping->start);
	struct copy key = { mapping->image, mapping->start, mapping->offset,
			    mapping_offset(mapping, mapping->end), NULL };
	const char *path = add(symfs, wanted, &key, err);

	free(wanted);
	return path;
}
