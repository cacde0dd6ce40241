// SPDX-License-Identifier: MIT
/* Which version of generated code each segment of a capture is decoded against. */
#include <unistd.h>

#include "capture/timeline.h"
#include "support/capture_file.h"

#include "kselftest_harness.h"

#define PID 7
#define CODE 0x1000
#define WORDS 4
#define SIZE (WORDS * sizeof(u32))

static struct timeline timeline;

/* Each character stands for a word, and '.' for zero. */
static u8 *words_of(const char *text)
{
	static u32 words[WORDS];

	for (int i = 0; i < WORDS; i++)
		words[i] = text[i] == '.' ? 0 : text[i];
	return (u8 *)words;
}

/* A copy through /proc, which was complete at @copied_at. With no @text, the memory is writable. */
static void map(u64 time, u64 copied_at, const char *text)
{
	struct code_mapping mapping = { time,
					PID,
					CODE,
					CODE + SIZE,
					.writable = !text,
					.name = "//anon",
					.copied_at = copied_at };

	if (text)
		vec_push(&mapping.copies, (struct code_copy){ CODE, SIZE, words_of(text) });
	timeline_map(&timeline, &mapping, NULL);
	vec_free(&mapping.copies);
}

static void report(u64 time, const char *text)
{
	timeline_code(&timeline, time, PID, (struct extent){ CODE, CODE + SIZE },
		      (struct code_report){ .kind = CODE_BYTES, .fenced = true }, words_of(text));
}

static void segment(u64 start, u64 end)
{
	struct ttr_trace trace = { .time_start = start, .tid = PID, .flags = TTR_TRACE_RESTART };

	timeline_put(&timeline, RECORD(TTR_TRACE, end, &trace, .tail = "x", .tail_size = 1));
}

static char word_at(const struct space *space, u64 address)
{
	const struct mapping *mapping = space_find(space, address, NULL);
	const u8 *code = mapping ? mapping_code(mapping, address, &(size_t){ 0 }) : NULL;

	return code ? *code ?: '.' : '?';
}

/* The words that each segment sees, with '?' for one that is not known. */
static const char *seen(void)
{
	static struct error text;
	struct input_item item;
	struct input *input;

	timeline_finish(&timeline, 1000, 0);
	input = allocated(capture_file_open(timeline.spool.writer.fd, &text));
	*text.text = '\0';
	while (input_next(input, &item, &text) > 0) {
		const struct space *space = machine_view(input->machine, PID, UINT64_MAX).user;

		for (u64 at = CODE; item.kind == ITEM_CHUNK && at < CODE + SIZE; at += sizeof(u32))
			error_append(&text, "%c", word_at(space, at));
		error_append(&text, item.kind == ITEM_CHUNK ? " " : "gap ");
	}
	input_close(input);
	return text.text;
}

FIXTURE(versions){};

FIXTURE_SETUP(versions)
{
	timeline_init(&timeline, capture_file_new(), NULL);
	timeline_change(&timeline, &(struct change){ 1, TTR_NAME, .thread = { PID, PID } });
}

FIXTURE_TEARDOWN(versions)
{
	close(timeline.spool.writer.fd);
	timeline_free(&timeline);
}

TEST_F(versions, only_overwritten_words_are_hidden_and_only_in_that_segment)
{
	map(2, 3, "ab..");
	map(4, 5, "abc.");
	segment(1, 10);
	map(15, 16, "aXcd");
	segment(10, 20);
	segment(20, 30);
	EXPECT_STREQ("abc. a?cd aXcd ", seen());
}

TEST_F(versions, they_are_hidden_again_for_a_slower_sinks_segment)
{
	map(2, 3, "ab..");
	map(15, 16, "aX..");
	segment(20, 30);
	segment(10, 40);
	segment(30, 50);
	EXPECT_STREQ("aX.. a?.. aX.. ", seen());
}

TEST_F(versions, a_copy_that_raced_with_another_mapping_is_not_used)
{
	map(2, 12, "ab..");
	map(11, 13, "ab..");
	segment(1, 10);
	segment(10, 20);
	segment(20, 30);
	EXPECT_STREQ("???? ???? ab.. ", seen());
}

TEST_F(versions, writable_code_is_not_known_from_a_copy)
{
	map(2, 3, "ab..");
	segment(1, 10);
	map(15, 0, NULL);
	segment(10, 20);
	map(25, 26, "ab..");
	segment(20, 30);
	segment(30, 40);
	EXPECT_STREQ("ab.. ???? ???? ab.. ", seen());
}

TEST_F(versions, a_backends_reports_outlast_changes_of_permission)
{
	timeline.backend_reports_code = true;
	map(2, 0, NULL);
	report(3, "ab..");
	segment(1, 10);
	report(11, "aX..");
	map(12, 0, NULL);
	segment(10, 20);
	EXPECT_STREQ("ab.. aX.. ", seen());
}

TEST_F(versions, unchanged_code_is_not_stored_and_old_versions_are_not_kept)
{
	u64 before;

	report(2, "abcd");
	segment(1, 10);
	while (spool_work(&timeline.spool))
		;
	before = timeline.spool.writer.offset;
	report(11, "abcd");
	timeline_settle(&timeline, 20);
	EXPECT_EQ(before, timeline.spool.writer.offset);
	for (u64 time = 21; time < 50000; time++) {
		report(time, time % 2 ? "ABCD" : "abcd");
		timeline_settle(&timeline, time);
	}
	EXPECT_GT(2 * MIB, machine_size(timeline.overlaps.machine));
}

#define PUT_WORDS(kind, when, text, ...)                                      \
	spool_put(&timeline.spool,                                            \
		  &(struct record){ kind, when, (u32[]){ __VA_ARGS__ }, text, \
				    sizeof((u32[]){ __VA_ARGS__ }), sizeof(text) - 1 })

/* These use none of the format's definitions, so that a change to those is noticed. */
TEST_F(versions, the_records_are_as_specified)
{
	map(2, 0, NULL);
	segment(1, 10);
	PUT_WORDS(0x8000 | 25, 11, "a\0\0\0", CODE, 0, CODE + 4, 0, CODE, 0, PID, 0);
	segment(10, 20);
	segment(20, 30);
	PUT_WORDS(0x8000 | 26, 35, "", CODE, 0, CODE + 4, 0, 25, 0, PID, 0);
	segment(30, 40);
	segment(40, 50);
	PUT_WORDS(27, 15, "b\0\0\0[jit]\0f\0", CODE + 4, 0, 4, PID, 4, 0);
	timeline.looks_back = true;
	EXPECT_STREQ("???? ab?? ?b?? ?b?? ab?? ", seen());
}

TEST_HARNESS_MAIN
