// SPDX-License-Identifier: MIT
#include "capture/images/store.h"

#include <xxhash.h>

/* The kinds of key in the index of stored images. Each key is hashed to 128 bits. */
enum key_kind {
	/*
	 * The usual key. A build ID would not do: stripping or patching a file does not change it.
	 */
	KEY_VERSION,
	KEY_BUILD_ID, /* for a file that was stored earlier and has since been removed */
	KEY_SHARED,   /* for shared memory, whose names need not differ */
	KEY_NAME,     /* for code with no file; the image's state is added to this */
};

struct known_image {
	int watch; /* or -1 */
	bool is_file;
	char *name;
	struct file_version version;
};

struct image_index_entry {
	XXH128_hash_t key;
	struct stored_image image; /* its state is zero in a new entry */
};

static struct image_index_entry *look_up(struct image_store *store, u64 kind, const void *key,
					 size_t size)
{
	XXH128_hash_t hash = XXH3_128bits_withSeed(key, size, kind);

	return table_get(&store->index, &hash);
}

static struct image_index_entry *by_build_id(struct image_store *store, const struct build_id *id)
{
	return look_up(store, KEY_BUILD_ID, id->bytes, id->size);
}

/*
 * Overwriting a file can preserve its size and mtime, as cp -p does, so the key also has the build
 * ID or the ctime.
 */
static struct image_index_entry *by_version(struct image_store *store, const struct code_file *file)
{
	const struct build_id *id = &file->build_id;
	struct {
		struct file_version version;
		u64 contents;
	} key = { file->version,
		  id->size ? XXH3_64bits(id->bytes, id->size) : file->status_changed };

	return look_up(store, KEY_VERSION, &key, sizeof(key));
}

static struct image_index_entry *by_name(struct image_store *store, const char *name,
					 enum ttr_image_state state)
{
	return look_up(store, KEY_NAME + state, name, strlen(name));
}

void image_store_init(struct image_store *store, struct spool *spool, notice_fn *notice)
{
	*store = (struct image_store){ spool, notice, -1,
				       .index = TABLE(struct image_index_entry, key) };
}

/* Takes ownership of @file. */
static struct stored_image add(struct image_store *store, const char *name, u64 time,
			       enum ttr_image_state state, const struct code_file *file)
{
	struct stored_image image = { store->known.count, state, file->code };
	struct image_copy *copy = xnew(struct image_copy);

	vec_push(&store->known, (struct known_image){ code_file_watch(file, store->inotify),
						      stored_image_has_contents(&image),
						      xstrdup(name), file->version });
	*copy = (struct image_copy){ image.number, time, xstrdup(name), state, .file = *file };
	spool_put_image(store->spool, copy);
	return image;
}

struct stored_image image_store_adopt(struct image_store *store, const char *name, int fd)
{
	struct code_file file;
	enum ttr_image_state state = code_file_adopt(&file, fd);

	return add(store, name, 0, state, &file);
}

static struct stored_image get_empty(struct image_store *store, const char *name, u64 time,
				     enum ttr_image_state state)
{
	struct image_index_entry *entry = by_name(store, name, state);

	if (entry->image.state)
		return entry->image;
	if (state == TTR_IMAGE_UNREADABLE || state == TTR_IMAGE_MISMATCHED)
		notify(store->notice,
		       "cannot store %s, so its trace will not decode: keep it in place and readable while the command runs",
		       name);
	entry->image = add(store, name, time, state, &(struct code_file){ .fd = -1 });
	return entry->image;
}

struct stored_image image_store_blank(struct image_store *store, const char *name, u64 time)
{
	return get_empty(store, name, time, TTR_IMAGE_NO_FILE);
}

struct stored_image image_store_anonymous(struct image_store *store, u64 time)
{
	return get_empty(store, ANONYMOUS_NAME, time, TTR_IMAGE_GENERATED);
}

static struct stored_image add_generated(struct image_store *store, const char *name, u64 time)
{
	return add(store, name, time, TTR_IMAGE_GENERATED, &(struct code_file){ .fd = -1 });
}

struct stored_image image_store_unused(struct image_store *store, u64 time)
{
	if (!store->unused.state)
		store->unused = add_generated(store, ANONYMOUS_NAME, time);
	return store->unused;
}

static struct stored_image get_shared(struct image_store *store, const struct code_mapping *mapping)
{
	const u64 key[] = { mapping->device, mapping->inode };
	struct image_index_entry *entry = look_up(store, KEY_SHARED, key, sizeof(key));

	if (!entry->image.state)
		entry->image = add_generated(store, mapping->name, mapping->time);
	return entry->image;
}

struct stored_image image_store_modified(struct image_store *store, u64 time)
{
	return get_empty(store, MODIFIED_IMAGE_NAME, time, TTR_IMAGE_MODIFIED);
}

static struct stored_image get_opened(struct image_store *store, const struct code_mapping *mapping,
				      enum ttr_image_state state, struct code_file *file)
{
	/* The vDSO is copied to a new memfd each time, so look it up by name. */
	struct image_index_entry *entry = mapping->name[0] == '[' ?
						  by_name(store, mapping->name, state) :
						  by_version(store, file);

	if (entry->image.state) {
		code_file_close(file);
		return entry->image;
	}
	entry->image = add(store, mapping->name, mapping->time, state, file);
	if (mapping->build_id.size)
		by_build_id(store, &mapping->build_id)->image = entry->image;
	return entry->image;
}

static struct stored_image get(struct image_store *store, const struct code_mapping *mapping)
{
	struct code_file file;
	enum ttr_image_state state = code_file_open(&file, mapping);
	const struct image_index_entry *earlier;

	if (file.fd >= 0)
		return get_opened(store, mapping, state, &file);
	if (state == TTR_IMAGE_GENERATED && mapping->shared)
		return get_shared(store, mapping);
	earlier = by_build_id(store, &mapping->build_id);
	return earlier->image.state ? earlier->image :
				      get_empty(store, mapping->name, mapping->time, state);
}

struct stored_image image_store_get(struct image_store *store, const struct code_mapping *mapping)
{
	struct stored_image image = get(store, mapping);
	u64 end = mapping->offset + (mapping->end - mapping->start);

	/* A sparse image omits data, so it cannot supply data that was made executable. */
	if (image.state == TTR_IMAGE_SPARSE &&
	    (mapping->offset >= image.code.end || end <= image.code.start))
		return image_store_blank(store, mapping->name, mapping->time);
	return image;
}

bool image_store_watches(const struct image_store *store, u32 number, int watch)
{
	return watch < 0 ? store->known.at[number].watch >= 0 :
			   store->known.at[number].watch == watch;
}

bool image_store_is_file(const struct image_store *store, u32 number)
{
	return store->known.at[number].is_file;
}

bool image_store_has(const struct image_store *store, const struct ttr_map *part, const u8 *bytes)
{
	const struct known_image *known = &store->known.at[part->image];
	struct code_mapping mapping = { .pid = part->pid,
					.start = part->start,
					.end = part->end,
					.offset = part->offset,
					.name = known->name };

	return known->is_file && code_file_has(&mapping, &known->version, bytes);
}

void image_store_free(struct image_store *store)
{
	vec_for_each(known, &store->known)
		free(known->name);
	vec_free(&store->known);
	table_clear(&store->index);
}
