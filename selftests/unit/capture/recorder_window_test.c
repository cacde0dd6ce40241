// SPDX-License-Identifier: MIT
/* What a flight recorder's window saves, as the reader then sees it beside the whole capture. */
#include <unistd.h>

#include "capture/recorder/window.h"
#include "support/capture_file.h"
#include "support/dice.h"

#include "kselftest_harness.h"

#define SIZE (64 * KIB)
#define SEEDS 20
#define STEPS 3000
#define IMAGES 4
#define PAGES 24
#define PAGE 0x1000
#define FIRST_PID 100

/* The same records go to a whole capture, and through a window. */
struct run {
	struct spool whole, saved;
	struct window window;
	u64 time, bytes;
	bool window_alone;

	struct dice dice;
	VEC(struct ttr_thread) live;
	s32 last_id;
};

static void put(struct run *run, const struct record *record)
{
	if (!run->window_alone)
		spool_put(&run->whole, record);
	if (!window_put(&run->window, record))
		spool_put(&run->saved, record);
}

static void name(struct run *run, struct ttr_thread thread)
{
	char text[16];
	int size = snprintf(text, sizeof(text), "name%u", dice_roll(&run->dice, 1000));

	put(run, RECORD(TTR_NAME, run->time, &thread, .tail = text, .tail_size = size));
}

static void run_init(struct run *run, u32 seed)
{
	*run = (struct run){ .dice = dice_of(seed), .last_id = FIRST_PID };
	spool_init(&run->whole, capture_file_new());
	spool_init(&run->saved, capture_file_new());
	window_init(&run->window, SIZE);
	for (u32 i = 0; i < IMAGES; i++) {
		put(run, RECORD(TTR_IMAGE, 0, &(struct ttr_image){ 0 }, .tail = &"abcd"[i],
				.tail_size = 1));
		put(run,
		    RECORD(TTR_IMAGE_END, 0, (&(struct ttr_image_end){ i, TTR_IMAGE_NO_FILE })));
	}
	put(run, RECORD(TTR_SOURCE, 0, &(struct ttr_source){ .protocol = TTR_PROTOCOL_ETE }));
	vec_push(&run->live, (struct ttr_thread){ FIRST_PID, FIRST_PID });
	name(run, run->live.at[0]);
}

static void run_save(struct run *run)
{
	window_trim(&run->window);
	run->bytes = run->window.trace_bytes;
	window_write(&run->window, &run->saved);
	put(run, RECORD(TTR_END, 0, &(struct ttr_end){ 0 }));
	spool_work(&run->whole);
	spool_work(&run->saved);
}

static void run_free(struct run *run)
{
	close(run->whole.writer.fd);
	close(run->saved.writer.fd);
	spool_free(&run->whole);
	spool_free(&run->saved);
	window_free(&run->window);
	vec_free(&run->live);
}

/* Its every 8 bytes hold their own place in all the trace. */
static void segment(struct run *run, s32 tid, size_t size)
{
	struct ttr_trace trace = { .time_start = run->time,
				   .tid = tid,
				   .flags = TTR_TRACE_RESTART };
	u64 *words = xcalloc(size, 1);

	for (size_t i = 0; i < size / sizeof(*words); i++, run->bytes += sizeof(*words))
		words[i] = run->bytes;
	run->time += 10;
	put(run, RECORD(TTR_TRACE, run->time, &trace, .tail = words, .tail_size = size));
	free(words);
}

static void map(struct run *run, s32 pid)
{
	u64 start = (1 + dice_roll(&run->dice, PAGES)) * PAGE;
	struct ttr_map map = { start, start + (1 + dice_roll(&run->dice, 6)) * PAGE,
			       dice_roll(&run->dice, 100) * PAGE, pid,
			       dice_roll(&run->dice, IMAGES) };

	put(run, RECORD(TTR_MAP, run->time, &map));
}

static void spawn(struct run *run, struct ttr_thread parent, bool process)
{
	struct ttr_thread child = { process ? run->last_id + 1 : parent.pid, run->last_id + 1 };
	struct ttr_fork fork = { child.pid, child.tid, parent.pid, parent.tid };

	run->last_id++;
	vec_push(&run->live, child);
	put(run, RECORD(TTR_FORK, run->time, &fork));
}

/* Its last trace comes after its exit. */
static void end(struct run *run, size_t index, size_t last_trace)
{
	struct ttr_thread thread = run->live.at[index];

	run->live.at[index] = run->live.at[--run->live.count];
	put(run, RECORD(TTR_EXIT, run->time + 1, &thread));
	if (last_trace)
		segment(run, thread.tid, last_trace);
}

static void execute(struct run *run, struct ttr_thread thread)
{
	size_t threads = 0;

	vec_for_each(other, &run->live)
		threads += other->pid == thread.pid;
	if (thread.pid != thread.tid)
		return;
	put(run, RECORD(TTR_EXEC, ++run->time, &thread));
	/* One that was deferred comes after its name, and after any new threads. */
	if (threads == 1 && dice_roll(&run->dice, 2))
		name(run, thread);
	run->time++;
}

static void step(struct run *run)
{
	size_t index = dice_roll(&run->dice, run->live.count);
	struct ttr_thread thread = run->live.at[index];
	size_t size = 16 * (1 + dice_roll(&run->dice, 100));
	u32 choice = dice_roll(&run->dice, 20);

	if (choice < 8)
		segment(run, thread.tid, size);
	else if (choice < 14)
		map(run, thread.pid);
	else if (choice < 16)
		spawn(run, thread, choice & 1);
	else if (choice < 18 && run->live.count > 3)
		end(run, index, size);
	else if (choice == 18)
		execute(run, thread);
	else
		name(run, thread);
}

struct view {
	u64 first, end; /* places in all the trace */
	char text[1024];
};

static bool next_view(struct input *input, struct view *view)
{
	struct thread_view seen;
	struct input_item item;
	struct error err;
	char *at = view->text;

	do {
		if (input_next(input, &item, &err) <= 0)
			return false;
	} while (item.kind != ITEM_CHUNK);
	view->first = load_le64(item.chunk.data);
	view->end = view->first + item.chunk.size;
	seen = machine_view(input->machine, item.chunk.tid, machine_epoch(input->machine));
	at += sprintf(at, "%d %s", seen.thread ? seen.thread->pid : 0,
		      seen.thread ? seen.thread->name : "");
	for (u64 address = PAGE; address < (PAGES + 8) * PAGE; address += PAGE) {
		const struct mapping *mapping = space_find(seen.user, address, NULL);

		at += sprintf(at, " %s+%" PRIx64, mapping ? mapping->image->name : "-",
			      mapping ? mapping_offset(mapping, address) : 0);
	}
	return true;
}

static struct input *open_spool(const struct spool *spool)
{
	struct error err;

	return allocated(capture_file_open(spool->writer.fd, &err));
}

/* The places in all the trace where the saved file begins and ends. */
static struct view saved_span(const struct run *run)
{
	struct input *input = open_spool(&run->saved);
	struct view span = { 0 }, view;

	for (bool first = true; next_view(input, &view); first = false) {
		span.first = first ? view.first : span.first;
		span.end = view.end;
	}
	input_close(input);
	return span;
}

TEST(each_thread_sees_what_it_does_in_the_whole_capture)
{
	for (u32 seed = 0; seed < SEEDS; seed++) {
		struct view wanted = { 0 }, got;
		struct input *whole, *saved;
		struct run run;

		run_init(&run, seed);
		for (int i = 0; i < STEPS; i++)
			step(&run);
		run_save(&run);
		EXPECT_LE(run.bytes, SIZE);
		EXPECT_GE(run.bytes, SIZE * 3 / 4);
		whole = open_spool(&run.whole);
		saved = open_spool(&run.saved);
		while (next_view(saved, &got)) {
			while (wanted.end < got.end)
				ASSERT_TRUE(next_view(whole, &wanted));
			ASSERT_STREQ(wanted.text, got.text);
		}
		EXPECT_FALSE(next_view(whole, &got));
		EXPECT_EQ(wanted.end, run.bytes + run.window.overwritten);
		input_close(whole);
		input_close(saved);
		run_free(&run);
	}
}

FIXTURE(window)
{
	struct run run;
};

FIXTURE_SETUP(window)
{
	run_init(&self->run, 0);
}

FIXTURE_TEARDOWN(window)
{
	run_free(&self->run);
}

static size_t remembered(const struct run *run)
{
	return run->window.past.machine->processes.entries.count;
}

TEST_F(window, a_forking_server_with_little_trace_is_bounded)
{
	struct run *run = &self->run;

	run->window_alone = true;
	for (int i = 0; i < 100000; i++) {
		spawn(run, run->live.at[0], true);
		map(run, run->last_id);
		end(run, 1, i % 1000 ? 0 : 16);
		ASSERT_LE(run->window.other_bytes, MIB);
		ASSERT_LE(remembered(run), 2050);
	}
	run_save(run);
	EXPECT_LT(run->saved.writer.offset, MIB);
}

TEST_F(window, a_long_segment_is_cut_to_size)
{
	segment(&self->run, FIRST_PID, 4 * SIZE);
	segment(&self->run, FIRST_PID, 16);
	run_save(&self->run);
	EXPECT_EQ(3 * SIZE + 16, saved_span(&self->run).first);
	EXPECT_EQ(4 * SIZE + 16, saved_span(&self->run).end);
}

TEST_F(window, later_trace_does_not_push_out_the_trigger)
{
	struct run *run = &self->run;

	for (int i = 0; i < 16; i++)
		segment(run, FIRST_PID, SIZE / 8);
	window_trigger(&run->window, run->time - 1, false);
	for (int i = 0; i < 16; i++)
		segment(run, FIRST_PID, SIZE / 8);
	run_save(run);
	EXPECT_EQ(SIZE + SIZE / 4, saved_span(run).first);
	EXPECT_EQ(2 * SIZE + SIZE / 4, saved_span(run).end);
}

TEST_F(window, the_segment_of_a_thread_that_runs_on_is_kept_whole)
{
	struct run *run = &self->run;

	segment(run, FIRST_PID, 2 * SIZE);
	window_trigger(&run->window, run->time + 1, true);
	segment(run, FIRST_PID, 3 * SIZE);
	run_save(run);
	EXPECT_LE(saved_span(run).first, 2 * SIZE);
	EXPECT_EQ(5 * SIZE, saved_span(run).end);
}

TEST_F(window, only_a_gap_that_still_matters_outlasts_it)
{
	struct run *run = &self->run;
	const char *story;

	put(run, RECORD(TTR_GAP, 0, &(struct ttr_gap){ .reason = TTR_GAP_RING_FULL }));
	put(run, RECORD(TTR_GAP, 0, &(struct ttr_gap){ .reason = TTR_GAP_SIDEBAND_LOST }));
	segment(run, FIRST_PID, SIZE);
	segment(run, FIRST_PID, SIZE);
	run_save(run);
	story = capture_file_story(run->saved.writer.fd);
	EXPECT_EQ(NULL, strstr(story, gap_text(GAP_RING_FULL)->name));
	EXPECT_NE(NULL, strstr(story, gap_text(GAP_SIDEBAND_LOST)->name));
}

TEST_HARNESS_MAIN
