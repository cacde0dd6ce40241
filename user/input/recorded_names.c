// SPDX-License-Identifier: MIT
#include "input/recorded_names.h"

#include <xxhash.h>

#include "image/symbols.h"

/* A path can have any number of images, and each gets a copy of its names. */
#define COPIES_MAX 8

struct named_path {
	XXH128_hash_t path;
	struct recorded_file file;
};

void recorded_names_init(struct recorded_names *names, notice_fn *notice)
{
	*names = (struct recorded_names){ TABLE(struct named_path, path), MIB, notice };
}

void recorded_file_free(struct recorded_file *file)
{
	vec_for_each(function, &file->functions)
		free(function->name);
	vec_free(&file->functions);
}

void recorded_names_free(struct recorded_names *names)
{
	struct named_path *named;

	table_for_each(named, &names->files)
		recorded_file_free(&named->file);
	table_clear(&names->files);
}

static u64 cost_of(const struct recorded_function *function)
{
	return sizeof(*function) + strlen(function->name);
}

void recorded_names_add(struct recorded_names *names, const char *path, struct recorded_file *file)
{
	XXH128_hash_t key = XXH3_128bits(path, strlen(path));
	struct named_path *named;

	if (!file->functions.count)
		return;
	vec_for_each(function, &file->functions)
		names->allowance += COPIES_MAX * cost_of(function);
	named = table_get(&names->files, &key);
	swap(named->file, *file);
	recorded_file_free(file);
}

const struct recorded_file *recorded_names_find(const struct recorded_names *names,
						const char *path)
{
	XXH128_hash_t key = XXH3_128bits(path, strlen(path));
	const struct named_path *named = table_find(&names->files, &key);

	return named ? &named->file : NULL;
}

void recorded_names_give(struct recorded_names *names, const char *path, struct image *image,
			 u64 default_offset)
{
	const struct recorded_file *file = recorded_names_find(names, path);

	if (!file || !names->allowance)
		return;
	vec_for_each(function, &file->functions) {
		u64 start = function->address - file->address +
			    (file->offset_unknown ? default_offset : file->offset);

		names->allowance -= min(names->allowance, cost_of(function));
		if (!names->allowance) {
			notify(names->notice,
			       "the recording's names exceed the limit of %d copies, so some are left out",
			       COPIES_MAX);
			return;
		}
		symbols_add_sized(image, function->name, start, function->size);
	}
}
