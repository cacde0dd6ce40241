// SPDX-License-Identifier: MIT
#include "output/symfs.h"

#include <errno.h>

#define PATH_LENGTH_MAX 240

struct copy {
	const u8 *data;
	size_t size;
	char *path;
};

void symfs_init(struct symfs *symfs, struct draft *draft)
{
	*symfs = (struct symfs){ .draft = draft,  .copies = TABLE(struct copy, size) };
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

static char *spare_path(struct symfs *symfs, const char *wanted)
{
	const char *name = basename(wanted);

	return xasprintf("/code.%zu/%.100s", ++symfs->spares,
			 name[strspn(name, ".")] ? name : "code");
}

/* Another image may have this path, or a part of it. */
static bool is_taken(int ret)
{
	return ret == -EEXIST || ret == -ENOTDIR;
}

static const char *add(struct symfs *symfs, const char *wanted, const u8 *data, size_t size,
		       struct error *err)
{
	struct copy *copy = table_get(&symfs->copies, &(struct copy){ data, size, NULL });
	int ret;

	if (copy->path)
		return copy->path;
	copy->path = is_plain_path(wanted) ? xstrdup(wanted) : spare_path(symfs, wanted);
	for (;;) {
		char *name = xasprintf(SYMFS_SUFFIX "%s", copy->path);

		ret = draft_write(symfs->draft, name, data, size, err);
		free(name);
		if (!is_taken(ret))
			return ret ? NULL : copy->path;
		free(copy->path);
		copy->path = spare_path(symfs, wanted);
	}
}

const char *symfs_add_image(struct symfs *symfs, const struct image *image, struct error *err)
{
	return add(symfs, image->name, image->data, image->size, err);
}

const char *symfs_add_dump(struct symfs *symfs, const struct mapping *mapping, struct error *err)
{
	char *wanted = xasprintf("/kernel/text_%" PRIx64, mapping->start);
	const char *path = add(symfs, wanted, mapping->image->data + mapping->offset,
			       mapping->end - mapping->start, err);

	free(wanted);
	return path;
}
