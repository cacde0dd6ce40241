// SPDX-License-Identifier: MIT
/* The order in which the writer puts sideband and trace, as the reader then sees it. */
#include <unistd.h>

#include "capture/timeline.h"
#include "support/capture_file.h"

#include "kselftest_harness.h"

#define PARENT 7
#define CHILD 8

static void exec(struct timeline *timeline, u64 time, s32 pid, const char *name)
{
	struct change change = { time, TTR_EXEC, .thread = { pid, pid } };

	timeline_change(timeline, &change);
	change.type = TTR_NAME;
	snprintf(change.name, sizeof(change.name), "%s", name);
	timeline_change(timeline, &change);
}

static void fork_child(struct timeline *timeline, u64 time)
{
	timeline_change(timeline, &(struct change){ time, TTR_FORK,
						    .fork = { CHILD, CHILD, PARENT, PARENT } });
}

static void map(struct timeline *timeline, u64 time, s32 pid, u64 start, u64 end, const char *name)
{
	timeline_map(timeline, &(struct code_mapping){ time, pid, start, end, .name = name }, NULL);
}

static void segment(struct timeline *timeline, u64 start, u64 end, s32 tid, const char *text)
{
	struct ttr_trace trace = { .time_start = start, .tid = tid, .flags = TTR_TRACE_RESTART };

	timeline_put(timeline,
		     RECORD(TTR_TRACE, end, &trace, .tail = text, .tail_size = strlen(text)));
}

static const char *finish(struct timeline *timeline)
{
	timeline_finish(timeline, 1000000, 0);
	return capture_file_story(timeline->spool.writer.fd);
}

FIXTURE(order)
{
	struct timeline timeline;
};

FIXTURE_SETUP(order)
{
	timeline_init(&self->timeline, capture_file_new(), NULL);
	exec(&self->timeline, 1, PARENT, "sh");
	map(&self->timeline, 2, PARENT, 0x1000, 0x3000, "[a]");
}

FIXTURE_TEARDOWN(order)
{
	close(self->timeline.spool.writer.fd);
	timeline_free(&self->timeline);
}

TEST_F(order, an_exec_waits_for_the_old_programs_trace)
{
	map(&self->timeline, 20, PARENT, 0x1000, 0x2000, "[b]");
	exec(&self->timeline, 11, PARENT, "ls");
	segment(&self->timeline, 0, 10, PARENT, "old");
	segment(&self->timeline, 10, 20, PARENT, "new");
	EXPECT_STREQ("trace old in sh: [a] [a] -\ntrace new in ls: [b] - -\n",
		     finish(&self->timeline));
}

TEST_F(order, a_child_has_the_mappings_of_its_fork)
{
	map(&self->timeline, 6, PARENT, 0x3000, 0x4000, "[b]");
	fork_child(&self->timeline, 5);
	segment(&self->timeline, 0, 10, CHILD, "x");
	EXPECT_STREQ("trace x in sh: [a] [a] -\n", finish(&self->timeline));
}

TEST_F(order, replaced_code_is_hidden_for_one_segment)
{
	segment(&self->timeline, 0, 10, PARENT, "before");
	map(&self->timeline, 15, PARENT, 0x2000, 0x4000, "[b]");
	segment(&self->timeline, 10, 20, PARENT, "both");
	segment(&self->timeline, 20, 30, PARENT, "after");
	EXPECT_STREQ("trace before in sh: [a] [a] -\n"
		     "gap code-replaced\n"
		     "trace both in sh: [a] [replaced code] [b]\n"
		     "trace after in sh: [a] [b] [b]\n",
		     finish(&self->timeline));
	EXPECT_EQ(1, self->timeline.gaps);
}

TEST_F(order, a_child_sees_what_was_hidden_from_its_parent)
{
	map(&self->timeline, 5, PARENT, 0x1000, 0x2000, "[b]");
	fork_child(&self->timeline, 6);
	segment(&self->timeline, 0, 10, CHILD, "both");
	segment(&self->timeline, 10, 20, CHILD, "after");
	EXPECT_STREQ("gap code-replaced\n"
		     "trace both in sh: [replaced code] [a] -\n"
		     "trace after in sh: [b] [a] -\n",
		     finish(&self->timeline));
}

TEST_F(order, no_gap_where_old_and_new_can_be_told_apart)
{
	map(&self->timeline, 5, PARENT, 0x2000, 0x3000, "[a]");
	segment(&self->timeline, 0, 10, PARENT, "same");
	map(&self->timeline, 15, PARENT, 0x1000, 0x2000, "[b]");
	segment(&self->timeline, 20, 30, PARENT, "between");
	map(&self->timeline, 35, PARENT, 0x1000, 0x2000, "[c]");
	EXPECT_STREQ("trace same in sh: [a] [a] -\ntrace between in sh: [b] [a] -\n",
		     finish(&self->timeline));
}

TEST_F(order, code_in_a_loaders_hole_replaces_nothing)
{
	map(&self->timeline, 3, PARENT, 0x10000, 0x20000, "[unused]");
	vec_last(&self->timeline.pending)->code_end = 0x18000;
	map(&self->timeline, 4, PARENT, 0x18000, 0x19000, "[b]");
	segment(&self->timeline, 0, 10, PARENT, "x");
	EXPECT_STREQ("trace x in sh: [a] [a] -\n", finish(&self->timeline));
}

TEST_F(order, code_that_is_written_over_is_hidden_from_that_segment_on)
{
	fork_child(&self->timeline, 3);
	segment(&self->timeline, 0, 10, PARENT, "before");
	timeline_rewrite(&self->timeline, 15, PARENT, (struct extent){ 0x2000, 0x4000 },
			 SUSPECT_ALL);
	segment(&self->timeline, 10, 20, PARENT, "moved");
	segment(&self->timeline, 20, 30, CHILD, "child");
	timeline_rewrite(&self->timeline, 35, TTR_NONE, (struct extent){ 0x1000, 0x1004 },
			 SUSPECT_ALL);
	segment(&self->timeline, 30, 40, CHILD, "written");
	EXPECT_STREQ("trace before in sh: [a] [a] -\n"
		     "trace moved in sh: [a] [modified code] -\n"
		     "trace child in sh: [a] [a] -\n"
		     "trace written in sh: [modified code] [a] -\n",
		     finish(&self->timeline));
}

TEST_F(order, a_child_that_exits_after_the_target_is_a_gap)
{
	fork_child(&self->timeline, 3);
	timeline_change(&self->timeline,
			&(struct change){ 4, TTR_EXIT, .thread = { PARENT, PARENT } });
	timeline_change(&self->timeline,
			&(struct change){ 6, TTR_EXIT, .thread = { CHILD, CHILD } });
	timeline_target_exited(&self->timeline, 5);
	timeline_target_exited(&self->timeline, 7);
	EXPECT_STREQ("gap outlived\n", finish(&self->timeline));
}

static void detach(struct timeline *timeline, u64 time)
{
	timeline_change(timeline, &(struct change){ time, TTR_EXIT, .thread = { PARENT, PARENT },
						    .detached = true });
}

/* The second thread calls exec: the main thread exits, and the caller takes its ID. */
TEST_F(order, a_privileged_exec_by_a_second_thread_is_one_gap)
{
	self->timeline.reports_detached = true;
	timeline_change(&self->timeline,
			&(struct change){ 3, TTR_FORK, .fork = { PARENT, CHILD, PARENT, PARENT } });
	detach(&self->timeline, 4);
	timeline_settle(&self->timeline, 5);
	EXPECT_EQ(0, self->timeline.gaps);
	detach(&self->timeline, 6);
	EXPECT_STREQ("gap privileged-exec\n", finish(&self->timeline));
}

TEST_F(order, an_exec_by_a_second_thread_leaves_one_thread)
{
	timeline_change(&self->timeline,
			&(struct change){ 3, TTR_FORK, .fork = { PARENT, CHILD, PARENT, PARENT } });
	detach(&self->timeline, 4);
	exec(&self->timeline, 5, PARENT, "ls");
	timeline_target_exited(&self->timeline, 6);
	timeline_change(&self->timeline,
			&(struct change){ 7, TTR_EXIT, .thread = { PARENT, PARENT } });
	timeline_target_exited(&self->timeline, 8);
	EXPECT_STREQ("gap outlived\n", finish(&self->timeline));
}

TEST_F(order, an_ordered_segment_hides_nothing)
{
	struct ttr_trace trace = { 10, 0, PARENT, .flags = TTR_TRACE_RESTART | TTR_TRACE_ORDERED };

	segment(&self->timeline, 0, 10, PARENT, "old");
	map(&self->timeline, 15, PARENT, 0x1000, 0x2000, "[b]");
	timeline_put(&self->timeline, RECORD(TTR_TRACE, 20, &trace, .tail = "new", .tail_size = 3));
	EXPECT_STREQ("trace old in sh: [a] [a] -\ntrace new in sh: [b] [a] -\n",
		     finish(&self->timeline));
}

/* The second segment is another CPU's, and overlaps the first. */
TEST_F(order, a_segment_that_spans_an_exec_sees_both_programs)
{
	self->timeline.cuts = CUTS_NOTHING;
	exec(&self->timeline, 15, PARENT, "ls");
	map(&self->timeline, 16, PARENT, 0x2000, 0x4000, "[b]");
	segment(&self->timeline, 10, 20, PARENT, "both");
	segment(&self->timeline, 12, 25, PARENT, "again");
	segment(&self->timeline, 25, 30, PARENT, "new");
	map(&self->timeline, 35, PARENT, 0x1000, 0x2000, "[c]");
	segment(&self->timeline, 30, 40, PARENT, "more");
	EXPECT_STREQ("gap code-replaced\n"
		     "trace both in ls: [a] [replaced code] [b]\n"
		     "trace again in ls: [a] [replaced code] [b]\n"
		     "trace new in ls: - [b] [b]\n"
		     "trace more in ls: [c] [b] [b]\n",
		     finish(&self->timeline));
}

/* The rescan finds [b] at some time from 22 to 32, and [c] is a record from before it. */
static void lose_changes(struct timeline *timeline)
{
	map(timeline, 17, PARENT, 0x3000, 0x4000, "[c]");
	exec(timeline, 22, PARENT, "sh");
	map(timeline, 22, PARENT, 0x1000, 0x2000, "[b]");
	timeline_forget_code(timeline, 15, (struct rescan){ 21, 32 });
}

TEST_F(order, a_segment_that_spans_lost_changes_has_no_code)
{
	lose_changes(&self->timeline);
	map(&self->timeline, 35, PARENT, 0x2000, 0x3000, "[d]");
	fork_child(&self->timeline, 36);
	segment(&self->timeline, 0, 10, PARENT, "before");
	segment(&self->timeline, 10, 40, PARENT, "across");
	segment(&self->timeline, 40, 50, PARENT, "after");
	segment(&self->timeline, 50, 60, CHILD, "child");
	EXPECT_STREQ("trace before in sh: [a] [a] -\n"
		     "trace across in sh: - - -\n"
		     "trace after in sh: [b] [d] -\n"
		     "trace child in sh: [b] [d] -\n",
		     finish(&self->timeline));
}

TEST_F(order, nor_has_an_ordered_one_until_the_rescan_is_over)
{
	lose_changes(&self->timeline);
	for (u64 time = 10; time < 50; time += 10) {
		struct ttr_trace trace = { time, 0, PARENT,
					   .flags = TTR_TRACE_RESTART | TTR_TRACE_ORDERED };

		timeline_put(&self->timeline,
			     RECORD(TTR_TRACE, time + 10, &trace, .tail = "x", .tail_size = 1));
	}
	EXPECT_STREQ("trace x in sh: - - -\ntrace x in sh: - - -\ntrace x in sh: - - -\n"
		     "trace x in sh: [b] - -\n",
		     finish(&self->timeline));
}

/* With a sink for each CPU, "long" is written when the file already shows the new code. */
static void overtake(struct timeline *timeline, u8 flags)
{
	struct ttr_trace trace = { 10, 1, PARENT, .flags = TTR_TRACE_RESTART | flags };

	segment(timeline, 40, 45, PARENT, "short");
	timeline_put(timeline, RECORD(TTR_TRACE, 50, &trace, .tail = "lo", .tail_size = 2));
	trace.flags = flags;
	timeline_put(timeline, RECORD(TTR_TRACE, 50, &trace, .tail = "ng", .tail_size = 2));
	segment(timeline, 35, 60, PARENT, "after");
}

TEST_F(order, an_overtaken_segment_that_spans_replaced_code_is_a_gap)
{
	map(&self->timeline, 15, PARENT, 0x1000, 0x2000, "[b]");
	overtake(&self->timeline, 0);
	EXPECT_STREQ("trace short in sh: [b] [a] -\ngap code-replaced\ngap code-replaced\n"
		     "trace after in sh: [b] [a] -\n",
		     finish(&self->timeline));
	EXPECT_EQ(strlen("long"), self->timeline.lost_bytes);
}

TEST_F(order, as_is_one_that_spans_lost_changes)
{
	lose_changes(&self->timeline);
	overtake(&self->timeline, 0);
	EXPECT_STREQ("trace short in sh: [b] - -\ngap code-replaced\ngap code-replaced\n"
		     "trace after in sh: [b] - -\n",
		     finish(&self->timeline));
}

TEST_F(order, but_not_one_that_spans_fresh_code)
{
	map(&self->timeline, 15, PARENT, 0x3000, 0x4000, "[b]");
	overtake(&self->timeline, 0);
	EXPECT_NE(NULL, strstr(finish(&self->timeline), "trace lo"));
	EXPECT_EQ(0, self->timeline.gaps);
}

TEST_F(order, nor_an_ordered_one)
{
	map(&self->timeline, 15, PARENT, 0x1000, 0x2000, "[b]");
	overtake(&self->timeline, TTR_TRACE_ORDERED);
	EXPECT_NE(NULL, strstr(finish(&self->timeline), "trace lo"));
	EXPECT_EQ(0, self->timeline.gaps);
}

TEST_F(order, exited_processes_are_forgotten_and_live_ones_are_not)
{
	for (s32 pid = 100; pid < 30000; pid++) {
		overlaps_fork(&self->timeline.overlaps, &(struct ttr_fork){ pid, pid, 1, 1 });
		overlaps_exit(&self->timeline.overlaps, (struct ttr_thread){ pid, pid }, 0);
		if (pid == 100)
			timeline_settle(&self->timeline, 5);
	}
	EXPECT_LT(self->timeline.overlaps.machine->processes.entries.count, 10000);
	map(&self->timeline, 15, PARENT, 0x1000, 0x2000, "[b]");
	segment(&self->timeline, 10, 20, PARENT, "x");
	EXPECT_STREQ("gap code-replaced\ntrace x in sh: [replaced code] [a] -\n",
		     finish(&self->timeline));
}

TEST_F(order, they_are_forgotten_while_code_is_hidden_and_if_they_were_never_seen)
{
	struct overlaps *overlaps = &self->timeline.overlaps;

	map(&self->timeline, 15, PARENT, 0x1000, 0x2000, "[b]");
	timeline_settle(&self->timeline, 5);
	segment(&self->timeline, 10, 20, PARENT, "both");
	for (s32 pid = 100; pid < 30000; pid += 2) {
		overlaps_fork(overlaps, &(struct ttr_fork){ pid, pid, PARENT, PARENT });
		overlaps_exit(overlaps, (struct ttr_thread){ pid, pid }, 0);
		overlaps_exit(overlaps, (struct ttr_thread){ pid + 1, pid + 1 }, 0);
		ASSERT_LT(overlaps->machine->processes.entries.count, 5000);
		ASSERT_LT(overlaps->hiding.entries.count, 5000);
	}
	segment(&self->timeline, 20, 30, PARENT, "after");
	EXPECT_STREQ("gap code-replaced\n"
		     "trace both in sh: [replaced code] [a] -\n"
		     "trace after in sh: [b] [a] -\n",
		     finish(&self->timeline));
}

TEST_F(order, code_that_is_replaced_again_and_again_takes_bounded_memory)
{
	for (u32 i = 0; i < 200000; i++) {
		struct ttr_map page = { i % 100 << 12, (i % 100 + 1) << 12, i, PARENT };

		overlaps_map(&self->timeline.overlaps, &page, 0, NULL);
		ASSERT_LT(machine_size(self->timeline.overlaps.machine), 2 * MIB);
	}
}

TEST_F(order, a_region_that_grows_stays_one_range)
{
	struct ttr_map region = { .start = 0x10000, .offset = 0x10000, .pid = PARENT };
	map_list hidden = { 0 };

	for (region.end = 0x11000; region.end < 0x100000; region.end += 0x1000)
		overlaps_map(&self->timeline.overlaps, &region, 0, &hidden);
	region.image++;
	overlaps_map(&self->timeline.overlaps, &region, 1, &hidden);
	EXPECT_EQ(1, hidden.count);
	vec_free(&hidden);
}

/* Against a model with one cell for each page. */
TEST(a_segment_sees_only_the_code_that_was_there_throughout)
{
	static const char *const names[] = { "[a]", "[b]", "[c]" };
	const char *pages[] = { "-", "-", "-" }, *seen[3];
	struct timeline timeline;
	char wanted[32 * KIB], *at = wanted, *story;

	srandom(2);
	timeline_init(&timeline, capture_file_new(), NULL);
	exec(&timeline, 1, PARENT, "sh");
	for (u64 time = 10; time < 3000; time += 10) {
		memcpy(seen, pages, sizeof(seen));
		for (long left = random() % 3; left; left--) {
			u64 first = random() % 3, end = first + 1 + random() % (3 - first);
			const char *name = names[random() % 3];

			map(&timeline, time + 5, PARENT, (first + 1) << 12, (end + 1) << 12, name);
			for (u64 i = first; i < end; i++) {
				seen[i] = *seen[i] == '-' || seen[i] == name ? name :
									       "[replaced code]";
				pages[i] = name;
			}
		}
		segment(&timeline, time, time + 10, PARENT, "x");
		at += sprintf(at, "trace x in sh: %s %s %s\n", seen[0], seen[1], seen[2]);
	}
	story = xstrdup(finish(&timeline));
	for (char *gap; (gap = strstr(story, "gap "));)
		memmove(gap, strchr(gap, '\n') + 1, strlen(strchr(gap, '\n')));
	EXPECT_STREQ(wanted, story);
	free(story);
	timeline_free(&timeline);
}

/* The fixture's image is still waiting, so all of this queues behind it. */
TEST_F(order, trace_queues_in_order_and_in_bounded_memory)
{
	struct ttr_trace trace = { .tid = PARENT, .flags = TTR_TRACE_RESTART };
	size_t count = (SPOOL_BYTES_MAX + 8 * MIB) / sizeof(u64), next = 0, restarts = 0;
	u64 *words = xcalloc(count, sizeof(u64));
	struct input_item item;
	struct input *input;
	struct error err;

	for (size_t i = 0; i < count; i++)
		words[i] = i;
	timeline_put(&self->timeline,
		     RECORD(TTR_TRACE, 10, &trace, .tail = words, .tail_size = count * 8));
	EXPECT_GT(self->timeline.spool.bytes, 0);
	EXPECT_LE(self->timeline.spool.bytes, SPOOL_BYTES_MAX);
	timeline_finish(&self->timeline, 20, 0);

	input = capture_file_open(self->timeline.spool.writer.fd, &err);
	while (input_next(input, &item, &err) > 0) {
		ASSERT_EQ(ITEM_CHUNK, item.kind);
		ASSERT_EQ(0, memcmp(item.chunk.data, words + next, item.chunk.size));
		next += item.chunk.size / sizeof(u64);
		restarts += item.chunk.restart;
	}
	EXPECT_EQ(count, next);
	EXPECT_EQ(1, restarts);
	input_close(input);
	free(words);
}

TEST_HARNESS_MAIN
