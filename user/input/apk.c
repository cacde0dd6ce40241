// SPDX-License-Identifier: MIT
#include "input/apk.h"

#define WORK_MAX (2 * GIB)
#define DAMAGED "the archive is damaged: copy it again"

/* The three headers of a zip archive. A name and further fields follow each. */
struct __attribute__((packed)) zip_end {
	char magic[4];
	u16 disks[2], counts[2];
	u32 directory_size, directory_offset;
	u16 comment_size;
};

struct __attribute__((packed)) zip_entry {
	char magic[4];
	u16 versions[2], flags, method;
	u32 time, crc, packed_size, size;
	u16 name_size, extra_size, comment_size, disk, internal_attributes;
	u32 attributes, offset;
};

struct __attribute__((packed)) zip_member {
	char magic[4];
	u16 version, flags, method;
	u32 time, crc, packed_size, size;
	u16 name_size, extra_size;
};

static const void *header_at(const struct image *apk, u64 offset, size_t size, const char *magic)
{
	if (!image_holds(apk, offset, size) ||
	    memcmp(apk->data + offset, magic, strlen(magic)) != 0)
		return NULL;
	return apk->data + offset;
}

static const struct zip_end *find_end(const struct image *apk)
{
	for (u32 comment = 0; comment <= UINT16_MAX; comment++) {
		const struct zip_end *end =
			header_at(apk, apk->size - sizeof(*end) - comment, sizeof(*end), "PK\5\6");

		if (end && le16toh(end->comment_size) == comment)
			return end;
	}
	return NULL;
}

static int charge(u64 *work, u64 size, struct error *err)
{
	*work += size;
	return *work > WORK_MAX ? fail_limit(err, WORK_MAX / GIB, "GiB read from archives") : 0;
}

static int copy_member(struct image *image, const struct image *apk, const struct zip_entry *entry,
		       u64 *work, struct error *err)
{
	u64 at = le32toh(entry->offset), size = le32toh(entry->size);
	const struct zip_member *member = header_at(apk, at, sizeof(*member), "PK\3\4");

	if (entry->method)
		return fail(err, "it is compressed, so this is not the archive that was mapped");
	if (!member)
		return fail(err, DAMAGED);
	at += sizeof(*member) + le16toh(member->name_size) + le16toh(member->extra_size);
	if (!image_holds(apk, at, size))
		return fail(err, DAMAGED);
	if (charge(work, size, err))
		return -1;
	memcpy(image_allocate(image, size), apk->data + at, size);
	return 0;
}

int apk_extract(struct image *image, const struct image *apk, const char *name, u64 *work,
		struct error *err)
{
	const struct zip_end *end = find_end(apk);
	u64 at, limit;

	if (!end)
		return fail(err, "that is not a zip archive, or is cut short");
	at = le32toh(end->directory_offset);
	limit = at + le32toh(end->directory_size);
	if (!image_holds(apk, at, limit - at))
		return fail(err, DAMAGED);
	if (charge(work, limit - at, err))
		return -1;
	while (at < limit) {
		const struct zip_entry *entry = header_at(apk, at, sizeof(*entry), "PK\1\2");
		size_t length = entry ? le16toh(entry->name_size) : 0;

		if (!entry || !image_holds(apk, at + sizeof(*entry), length))
			return fail(err, DAMAGED);
		if (length == strlen(name) && !memcmp(entry + 1, name, length))
			return copy_member(image, apk, entry, work, err);
		at += sizeof(*entry) + length + le16toh(entry->extra_size) +
		      le16toh(entry->comment_size);
	}
	return fail(err, "the archive has no such member");
}
