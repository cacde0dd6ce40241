// SPDX-License-Identifier: MIT
/* Which slow calls are kept, in which files, and with which trace. */
#include <stdlib.h>

#include "capture/recorder/keeper.h"
#include "support/capture_file.h"

#include "kselftest_harness.h"

#define SIZE (64 * KIB)
#define KEEP 3

FIXTURE(keeper)
{
	char directory[PATH_MAX + 1], path[PATH_MAX + 1];
	struct triggers triggers;
	struct timeline timeline;
	struct window window;
	struct keeper keeper;
	u64 time;
};

static void put(FIXTURE_DATA(keeper) * self, const struct record *record)
{
	window_put(&self->window, record);
	keeper_note(&self->keeper, record);
}

FIXTURE_SETUP(keeper)
{
	ASSERT_NE(NULL, mkdtemp(path_format(self->directory, "%s/keeper-XXXXXX",
					    getenv("TMPDIR") ?: "/tmp")));
	self->triggers = (struct triggers){ .keep = KEEP };
	self->time = 1000;
	timeline_init(&self->timeline, capture_file_new(), NULL);
	window_init(&self->window, SIZE);
	self->keeper = (struct keeper){ &self->triggers,
					path_format(self->path, "%s/slow.ttr", self->directory),
					.window = &self->window, .timeline = &self->timeline };
	put(self, RECORD(TTR_SOURCE, 0, &(struct ttr_source){ .protocol = TTR_PROTOCOL_ETE }));
}

FIXTURE_TEARDOWN(keeper)
{
	for (int rank = 1; rank <= KEEP; rank++)
		unlink(path_of("%s/slow.%d.ttr", self->directory, rank));
	EXPECT_EQ(0, rmdir(self->directory));
	close(self->timeline.spool.writer.fd);
	keeper_free(&self->keeper);
	window_free(&self->window);
	timeline_free(&self->timeline);
}

static void segment(FIXTURE_DATA(keeper) * self, size_t size)
{
	struct ttr_trace trace = { self->time, .tid = TTR_NONE, .flags = TTR_TRACE_RESTART };
	u8 *bytes __free(memory) = xcalloc(1, size);

	self->time += 10;
	put(self, RECORD(TTR_TRACE, self->time, &trace, .tail = bytes, .tail_size = size));
}

/* A call that began at @start, and the segment in which it ends. */
static void call(FIXTURE_DATA(keeper) * self, u64 start, u64 duration)
{
	keeper_add(&self->keeper, &(struct watch_hit){ .start = start, .duration = duration },
		   self->time + 5);
	segment(self, SIZE / 8);
}

/* For each file: the call's duration, and the eighths of a window that lead up to it. */
static const char *files(FIXTURE_DATA(keeper) * self)
{
	static const struct input_options options;
	static char text[256];
	char *at = text;

	*at = '\0';
	for (int rank = 1; rank <= KEEP + 1; rank++) {
		struct input *input = input_open(path_of("%s/slow.%d.ttr", self->directory, rank),
						 &options, ERROR_IGNORED);
		u64 bytes = 0, end = 0;
		struct input_item item;

		if (!input)
			break;
		while (input_next(input, &item, ERROR_IGNORED) > 0) {
			bytes += item.kind == ITEM_CHUNK ? item.chunk.size : 0;
			end = item.kind == ITEM_CHUNK ? item.chunk.span.end : end;
		}
		at += sprintf(at, " %" PRIu64 ":%" PRIu64 "%s", input->trigger.duration,
			      bytes / (SIZE / 8),
			      end == input->trigger.time + 5 && bytes == input->trigger.kept ? "" :
											       "?");
		input_close(input);
	}
	return text;
}

TEST_F(keeper, a_slower_call_displaces_the_quickest_once_it_is_saved)
{
	call(self, 1, 20);
	call(self, 2, 40);
	call(self, 3, 10);
	keeper_save(&self->keeper, true);
	EXPECT_STREQ(" 40:2 20:1 10:3", files(self));
	call(self, 4, 30);
	call(self, 5, 15);
	EXPECT_EQ(20, keeper_floor(&self->keeper));
	EXPECT_STREQ(" 40:2 20:1 10:3", files(self));
	keeper_save(&self->keeper, true);
	EXPECT_STREQ(" 40:2 30:4 20:1", files(self));
}

TEST_F(keeper, a_call_that_fires_again_has_one_file)
{
	call(self, 1, 10);
	call(self, 2, 20);
	keeper_save(&self->keeper, true);
	call(self, 2, 40);
	call(self, 2, 80);
	keeper_save(&self->keeper, true);
	EXPECT_STREQ(" 80:4 10:1", files(self));
}

TEST_F(keeper, later_trace_neither_displaces_a_call_nor_piles_up)
{
	for (int i = 0; i < 20; i++)
		segment(self, SIZE / 8);
	call(self, 1, 10);
	for (int i = 0; i < 1000; i++) {
		segment(self, SIZE);
		ASSERT_LE(self->window.trace_bytes, 37 * MIB);
	}
	EXPECT_LE(self->window.trace_bytes, SIZE);
	EXPECT_STREQ(" 10:9", files(self));
}

TEST_F(keeper, ever_slower_calls_take_bounded_memory)
{
	for (u64 i = 1; i <= 1000; i++) {
		call(self, i, i);
		ASSERT_LE(self->keeper.calls.count, KEEP);
		ASSERT_LE(self->window.trace_bytes, 2 * SIZE);
	}
	keeper_save(&self->keeper, true);
	EXPECT_STREQ(" 1000:9 999:9 998:9", files(self));
}

TEST_F(keeper, a_failure_is_a_write_error)
{
	self->keeper.path = path_format(self->path, "%s/missing/slow.ttr", self->directory);
	call(self, 1, 10);
	keeper_save(&self->keeper, true);
	EXPECT_EQ(ENOENT, self->timeline.spool.writer.error);
}

TEST_HARNESS_MAIN
