// SPDX-License-Identifier: MIT
#include "output/symfs.h"

#include <sys/stat.h>

#include "output/file.h"

#define PATH_LENGTH_MAX 240

struct copy {
	const struct image *image;
	const char *path;
};

void symfs_init(struct symfs *symfs, char *root)
{
	symfs->root = root;
	symfs->copies = TABLE(struct copy, image);
	lexicon_init(&symfs->paths);
}

void symfs_free(struct symfs *symfs)
{
	free(symfs->root);
	table_clear(&symfs->copies);
	lexicon_free(&symfs->paths);
}

/* A failure shows when the file is created. */
static void make_directories(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0777);
	}
}

static const char *save(struct symfs *symfs, struct name *name, const u8 *data, size_t size,
			struct error *err)
{
	char *path = xasprintf("%s%s", symfs->root, name->text);
	int ret;

	name->announced = true;
	make_directories(path);
	ret = output_file_write(path, data, size, err);
	free(path);
	return ret ? NULL : name->text;
}

/* The name comes from the input, and must not lead out of the root. */
static bool is_plain_path(const char *path)
{
	return *path == '/' && *basename(path) && strlen(path) <= PATH_LENGTH_MAX &&
	       !strstr(path, "/..") && !strstr(path, "/./") && !strstr(path, "//");
}

static struct name *spare_path(struct symfs *symfs, const struct image *image)
{
	const char *name = basename(image->name);
	char *path = xasprintf("/code/%zu/%.100s", symfs->paths.texts.entries.count,
			       name[strspn(name, ".")] ? name : "code");
	struct name *spare = lexicon_get(&symfs->paths, path);

	free(path);
	return spare;
}

const char *symfs_add_image(struct symfs *symfs, const struct image *image, struct error *err)
{
	struct copy *copy = table_get(&symfs->copies, &image);
	struct name *name = lexicon_get(&symfs->paths, image->name);

	if (copy->path)
		return copy->path;
	if (name->announced || !is_plain_path(name->text))
		name = spare_path(symfs, image);
	return copy->path = save(symfs, name, image->data, image->size, err);
}

const char *symfs_add_dump(struct symfs *symfs, const struct mapping *mapping, struct error *err)
{
	char *path = xasprintf("/kernel/text_%" PRIx64, mapping->start);
	struct name *name = lexicon_get(&symfs->paths, path);

	free(path);
	return save(symfs, name, mapping->image->data + mapping->offset,
		    mapping->end - mapping->start, err);
}
