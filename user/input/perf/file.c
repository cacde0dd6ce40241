// SPDX-License-Identifier: MIT
#include "input/perf/file.h"

#include <sys/stat.h>
#include <unistd.h>

#define ATTRS_MAX 65536
#define CONFIG3_END 136
#define DAMAGED_HEADER "its header is damaged: copy the file again"

int read_at(int fd, void *to, size_t size, u64 offset, struct error *err)
{
	for (size_t done = 0; done < size;) {
		ssize_t got = pread(fd, (u8 *)to + done, size - done, (off_t)(offset + done));

		if (got < 0)
			return fail(err, "cannot read it: %m");
		if (!got)
			return fail(err, "it shrank while it was being read");
		done += got;
	}
	return 0;
}

static bool holds(const struct perf_file *file, struct perf_section section)
{
	return section.offset <= file->size && section.size <= file->size - section.offset;
}

/* An attribute may be shorter or longer than the one that this build knows. */
static int attr_add(struct perf_file *file, const u8 *bytes, size_t size, struct error *err)
{
	struct perf_event_attr attr = { 0 };

	if (file->attrs.count == ATTRS_MAX)
		return fail_limit(err, ATTRS_MAX, "kinds of event");
	memcpy(&attr, bytes, min(size, sizeof(attr)));
	vec_push(&file->attrs, attr);
	vec_push(&file->config3s,
		 size >= CONFIG3_END ? load_le64(bytes + CONFIG3_END - sizeof(u64)) : 0);
	return 0;
}

static int events_count(struct perf_file *file, u64 count, struct error *err)
{
	file->event_count += count;
	return file->event_count > EVENT_IDS_MAX ? fail_limit(err, EVENT_IDS_MAX, "event IDs") : 0;
}

static void event_add(struct perf_file *file, u64 id)
{
	((struct perf_event *)table_get(&file->events, &id))->attr = file->attrs.count - 1;
}

int perf_file_add_attr(struct perf_file *file, const u8 *body, size_t size, struct error *err)
{
	size_t attr_size = size < PERF_ATTR_SIZE_VER0 ?
				   0 :
				   load_le32(body + offsetof(struct perf_event_attr, size));

	if (attr_size < PERF_ATTR_SIZE_VER0 || attr_size > size)
		return fail(err, DAMAGED_HEADER);
	if (attr_add(file, body, attr_size, err) ||
	    events_count(file, (size - attr_size) / sizeof(u64), err))
		return -1;
	for (size_t at = attr_size; at + sizeof(u64) <= size; at += sizeof(u64))
		event_add(file, load_le64(body + at));
	return 0;
}

/* If one member of a group asks for branch counters, the samples of all have them. */
static void share_branch_counters(struct perf_file *file, u64 leader, u64 members)
{
	u64 end = min(leader + members, file->attrs.count), counters = 0;

	for (u64 i = leader; i < end; i++)
		counters |= file->attrs.at[i].branch_sample_type & PERF_SAMPLE_BRANCH_COUNTERS;
	for (u64 i = leader; i < end; i++)
		file->attrs.at[i].branch_sample_type |= counters;
}

/* A count, and then for each group its name, its leader's index and how many members it has. */
void perf_file_describe_groups(struct perf_file *file, const u8 *feature, size_t size)
{
	u64 at = sizeof(u32);

	for (size_t i = 0; i < file->attrs.count && at + sizeof(u32) <= size; i++) {
		at += (u64)load_le32(feature + at) + 3 * sizeof(u32);
		if (at <= size)
			share_branch_counters(file, load_le32(feature + at - 2 * sizeof(u32)),
					      load_le32(feature + at - sizeof(u32)));
	}
}

/* Records that perf synthesises have the ID zero. */
const struct perf_event_attr *perf_file_attr(const struct perf_file *file, u64 id)
{
	const struct perf_event *event = table_find(&file->events, &id);

	if (event)
		return &file->attrs.at[event->attr];
	return !id || file->attrs.count == 1 ? file->attrs.at : NULL;
}

static int ids_read(struct perf_file *file, struct perf_section section, struct error *err)
{
	size_t count = section.size / sizeof(u64);
	u64 *ids;
	int ret;

	if (!holds(file, section))
		return fail(err, DAMAGED_HEADER);
	if (events_count(file, count, err))
		return -1;
	ids = xcalloc(count + 1, sizeof(*ids));
	ret = read_at(file->fd, ids, count * sizeof(*ids), section.offset, err);
	for (size_t i = 0; !ret && i < count; i++)
		event_add(file, ids[i]);
	free(ids);
	return ret;
}

static int attrs_read(struct perf_file *file, const struct perf_file_header *header,
		      struct error *err)
{
	u64 size = header->attr_size - sizeof(struct perf_section);

	if (header->attr_size < PERF_ATTR_SIZE_VER0 + sizeof(struct perf_section))
		return fail(err, DAMAGED_HEADER);
	if (!holds(file, header->attrs))
		return fail(err, "it is cut short, or its header is damaged: copy the file again");
	for (u64 i = 0; i < header->attrs.size / header->attr_size; i++) {
		u64 at = header->attrs.offset + i * header->attr_size;
		u8 attr[sizeof(struct perf_event_attr) + CONFIG3_END];
		struct perf_section ids;

		if (read_at(file->fd, attr, min(size, sizeof(attr)), at, err) ||
		    attr_add(file, attr, size, err) ||
		    read_at(file->fd, &ids, sizeof(ids), at + size, err) ||
		    ids_read(file, ids, err))
			return -1;
	}
	return 0;
}

/* The table follows the data, with an entry for each bit of the header's map. */
static int features_read(struct perf_file *file, const struct perf_file_header *header,
			 struct error *err)
{
	struct perf_section entry = { header->data.offset + header->data.size, sizeof(entry) };

	for (int i = 0; i < FEATURE_COUNT; i++) {
		struct perf_section *feature = &file->features[i];

		if (!(header->features[i / 64] & BIT(i % 64)))
			continue;
		if (holds(file, entry) && read_at(file->fd, feature, entry.size, entry.offset, err))
			return -1;
		if (!holds(file, entry) || !holds(file, *feature)) {
			*feature = (struct perf_section){ 0 };
			file->cut_short = true;
		}
		entry.offset += entry.size;
	}
	return 0;
}

static int sections_read(struct perf_file *file, const struct perf_file_header *header,
			 struct error *err)
{
	if (file->size < sizeof(*header))
		return fail(err, "it is cut short in its header: copy the file again");
	if (attrs_read(file, header, err))
		return -1;
	if (header->data.offset > file->size)
		return fail(err, "it is cut short before its first record: copy the file again");
	file->data = header->data;
	if (header->data.size && holds(file, header->data))
		return features_read(file, header, err);
	/* A recorder that was killed leaves the size zero. */
	file->data.size = file->size - header->data.offset;
	file->cut_short = true;
	return 0;
}

int perf_file_open(struct perf_file *file, int fd, struct error *err)
{
	struct perf_file_header header = { 0 };
	struct stat status;

	file->fd = fd;
	file->events = TABLE(struct perf_event, id);
	if (fstat(fd, &status))
		return fail(err, "cannot read it: %m");
	file->size = status.st_size;
	if (read_at(fd, &header, min(file->size, sizeof(header)), 0, err))
		return -1;
	if (!memcmp(header.magic, PERF_MAGIC_SWAPPED, sizeof(header.magic)))
		return fail(err, "it is from a big-endian machine, which is not supported");
	if (memcmp(header.magic, PERF_MAGIC, sizeof(header.magic)) != 0)
		return fail(err, DAMAGED_HEADER);
	if (header.size != PERF_PIPE_HEADER_SIZE || file->size < PERF_PIPE_HEADER_SIZE)
		return sections_read(file, &header, err);
	file->is_pipe_mode = true;
	file->data = (struct perf_section){ header.size, file->size - header.size };
	return 0;
}

void perf_file_close(struct perf_file *file)
{
	if (file->fd >= 0)
		close(file->fd);
	vec_free(&file->attrs);
	vec_free(&file->config3s);
	table_clear(&file->events);
}
