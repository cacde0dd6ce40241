// SPDX-License-Identifier: MIT
/* Snapshot directories, as Arm's debuggers and OpenCSD's tools write them. */
#include <libgen.h>
#include <strings.h>
#include <unistd.h>

#include "base/file.h"
#include "input/format.h"
#include "input/snapshot/layout.h"
#include "input/snapshot/path.h"

/* How far one buffer has been read. */
struct buffer_cursor {
	const struct snapshot_buffer *buffer;
	size_t file;
	int fd;
	u64 left; /* of @fd, by its size: some files of /proc have none, and no end */
	u64 done;
};

struct snapshot {
	struct snapshot_layout layout;
	size_t sources_given;
	VEC(struct buffer_cursor) cursors;
	u8 *data;
};

static bool snapshot_recognise(const struct input *input)
{
	const char *slash = strrchr(input->probe.path, '/');

	if (input->probe.file)
		return !strcasecmp(slash ? slash + 1 : input->probe.path, SNAPSHOT_INI);
	return snapshot_has(input->probe.path, SNAPSHOT_INI);
}

static int snapshot_open(struct input *input, struct error *err)
{
	struct snapshot *snapshot = xnew(struct snapshot);
	char *path = xstrdup(input->probe.path);
	int ret = snapshot_layout_read(&snapshot->layout, input,
				       input->probe.file ? dirname(path) : path, err);

	free(path);
	input->reader = snapshot;
	input->total = 0;
	vec_for_each(buffer, &snapshot->layout.buffers) {
		vec_push(&snapshot->cursors, (struct buffer_cursor){ .buffer = buffer, .fd = -1 });
		input->total += buffer->size;
	}
	snapshot->data = xrealloc(NULL, INPUT_CHUNK_SIZE, 1);
	return ret;
}

static double cursor_progress(const struct buffer_cursor *cursor)
{
	return (double)cursor->done / (double)max(cursor->buffer->size, 1);
}

/*
 * Buffers are read one by one, but those with timestamps advance together so that they can merge.
 */
static struct buffer_cursor *cursor_choose(struct snapshot *snapshot)
{
	struct buffer_cursor *chosen = NULL;

	vec_for_each(cursor, &snapshot->cursors) {
		if (cursor->file == cursor->buffer->paths.count)
			continue;
		if (!chosen || (chosen->buffer->has_timestamps && cursor->buffer->has_timestamps &&
				cursor_progress(cursor) < cursor_progress(chosen)))
			chosen = cursor;
	}
	return chosen;
}

/* Returns zero between files. */
static ssize_t cursor_read(struct buffer_cursor *cursor, u8 *data, struct error *err)
{
	const char *path = cursor->buffer->paths.at[cursor->file];
	ssize_t size;

	if (cursor->fd < 0)
		cursor->fd = file_open_regular(path, &cursor->left, err);
	if (cursor->fd < 0)
		return -1;
	size = read(cursor->fd, data, min(cursor->left, INPUT_CHUNK_SIZE));
	if (size < 0)
		return fail(err, "cannot read %s: %m", path);
	cursor->left -= size;
	if (!size) {
		close(cursor->fd);
		cursor->fd = -1;
		cursor->file++;
	}
	return size;
}

static int snapshot_next(struct input *input, struct input_item *item, struct error *err)
{
	struct snapshot *snapshot = input->reader;
	struct buffer_cursor *cursor;

	if (snapshot->sources_given < snapshot->layout.sources.count) {
		item->kind = ITEM_SOURCE;
		item->source = snapshot->layout.sources.at[snapshot->sources_given++];
		return 1;
	}
	while ((cursor = cursor_choose(snapshot))) {
		ssize_t size = cursor_read(cursor, snapshot->data, err);

		if (size < 0)
			return -1;
		if (!size)
			continue;
		item->kind = ITEM_CHUNK;
		item->chunk = (struct chunk){ .buffer = cursor - snapshot->cursors.at,
					      .framing = cursor->buffer->framing,
					      .data = snapshot->data,
					      .size = size,
					      .restart = !cursor->done,
					      .tid = NO_TID };
		cursor->done += size;
		input->done += size;
		return 1;
	}
	return 0;
}

static void snapshot_close(struct input *input)
{
	struct snapshot *snapshot = input->reader;

	vec_for_each(cursor, &snapshot->cursors)
		if (cursor->fd >= 0)
			close(cursor->fd);
	vec_free(&snapshot->cursors);
	snapshot_layout_free(&snapshot->layout);
	free(snapshot->data);
	free(snapshot);
}

const struct input_format snapshot_format = {
	.recognise = snapshot_recognise,
	.open = snapshot_open,
	.next = snapshot_next,
	.close = snapshot_close,
};
