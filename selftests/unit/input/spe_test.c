// SPDX-License-Identifier: MIT
/* Which thread and code SPE's samples get, in unusual perf.data files and in captures. */
#include <unistd.h>

#include "capture/spe/splitter.h"
#include "support/capture_file.h"
#include "support/perf_fixture.h"
#include "support/spe_records.h"

#define AUXTRACE_INFO 70
#define TIME_CONV 79
#define CODE 0x10000

static char *tell_item(char *end, const struct input_item *item)
{
	const struct sample *sample = &item->sample;
	const struct mapping *mapping;

	if (item->kind == ITEM_GAP)
		return end + sprintf(end, "%s=%" PRIu64 " ", gap_text(item->gap.reason)->name,
				     item->gap.bytes + item->gap.samples);
	if (item->kind != ITEM_SAMPLE)
		return end;
	mapping = space_find(sample->view.user, sample->address, NULL);
	end += sprintf(end, "%d:%s+%" PRIu64 " ", sample->tid, mapping ? mapping->image->name : "?",
		       sample->address - CODE);
	for (size_t i = 0; i < sample->branch_count; i++)
		end += sprintf(end, "%" PRIx64 ">%" PRIx64 "/%u ", sample->branches[i].from,
			       sample->branches[i].to, sample->branches[i].flags);
	return end;
}

/* "THREAD:IMAGE+OFFSET" for each sample, with its branches, and the gaps; or the error. */
static const char *tell(struct input *input, struct error *out)
{
	struct input_item item;
	char *end = out->text;

	if (!input)
		return out->text;
	for (*end = '\0'; input_next(input, &item, out) > 0;)
		end = tell_item(end, &item);
	input_close(input);
	return out->text;
}

static const char *samples(void)
{
	static struct error out;

	perf_data_save(&data, "perf.data");
	return tell(input_open("perf.data", &story.options, &out), &out);
}

/* A timestamp is a time. */
static void begin(void)
{
	data.exclude_kernel = true;
	data.time = 1;
	perf_data_words(&data, TIME_CONV, 0, 1, 0);
	perf_data_words(&data, AUXTRACE_INFO, 4, 8, 1);
	perf_data_comm(&data, 5, 5, true);
	perf_data_mmap(&data, CODE, "/a");
}

TEST_F(perf, a_record_may_span_two_extents)
{
	static const char text[] = SPE_RECORD("\4", "\x10") SPE_RECORD("\10", "\x11");

	begin();
	perf_data_bytes(&data, text, 27, 0);
	perf_data_bytes(&data, text + 27, 17, 0);
	EXPECT_STREQ("5:/a+4 5:/a+8 ", samples());
}

TEST_F(perf, snapshots_begin_anywhere_and_may_repeat_each_other)
{
	begin();
	perf_data_auxtrace(&data, 100, BYTES("\x0e" SPE_AT("\x0f") SPE_RECORD("\4", "\x10")));
	perf_data_auxtrace(&data, 110, BYTES(SPE_RECORD("\4", "\x10") SPE_RECORD("\10", "\x11")));
	EXPECT_STREQ("bad-record=10 wrap=100 5:/a+4 5:/a+8 ", samples());
}

TEST_F(perf, data_that_is_announced_and_missing_is_a_gap)
{
	begin();
	perf_data_bytes(&data, BYTES(SPE_RECORD("\4", "\x10") "\0\0"), 0);
	perf_data_aux(&data, 24, 100, 0);
	EXPECT_STREQ("no-data=100 5:/a+4 ", samples());
}

TEST_F(perf, a_context_from_outside_a_pid_namespace_gives_way_to_the_switches)
{
	begin();
	perf_data_record(&data, PERF_RECORD_SWITCH, 0, NULL, 0, NULL);
	perf_data_bytes(&data, BYTES(SPE_PC("\4") SPE_THREAD("\x63") SPE_AT("\x10")), 0);
	EXPECT_STREQ("5:/a+4 ", samples());
}

TEST_F(perf, no_thread_is_guessed_for_a_whole_cpu)
{
	data.whole_cpus = true;
	begin();
	perf_data_bytes(&data, BYTES(SPE_RECORD("\4", "\x10")), 0);
	EXPECT_STREQ("-1:?+4 unknown-process=1 ", samples());
}

TEST_F(perf, only_a_branch_that_retired_is_a_branch_record)
{
#define BRANCH SPE_PC("\4") "\x4a\1\xb1\x20\0\1\0\0\0\0\x80\xb4\0\0\1\0\0\0\0\x80"
	begin();
	perf_data_bytes(&data, BYTES(BRANCH "\x42\x82" SPE_END BRANCH "\x42\x80" SPE_END), 0);
	EXPECT_STREQ("5:/a+4 10004>10020/2 0>10000/0 5:/a+4 ", samples());
}

TEST_F(perf, bad_metadata_is_refused)
{
	perf_data_words(&data, AUXTRACE_INFO, 4, 2, 4, 8, 2, 0, 0, 1, 0);
	EXPECT_NE(NULL, strstr(samples(), "description of SPE is damaged"));
	perf_data_words(&data, AUXTRACE_INFO, 4, 2, 4, 8, 1, 0, 0, 2, 0);
	EXPECT_NE(NULL, strstr(samples(), "description of SPE is damaged"));
	perf_data_words(&data, AUXTRACE_INFO, 4, 9, 1);
	EXPECT_NE(NULL, strstr(samples(), "none of its events is SPE's"));
	begin();
	EXPECT_NE(NULL, strstr(samples(), "it has no SPE records"));
}

static void put(void *spool, const struct record *record)
{
	spool_put(spool, record);
}

static void put_map(struct spool *spool, u64 time, s32 pid, u32 image)
{
	spool_put(spool, RECORD(TTR_NAME, time, &((struct ttr_thread){ pid, pid }), .tail = "n",
				.tail_size = 1));
	spool_put(spool,
		  RECORD(TTR_MAP, time, &((struct ttr_map){ CODE, 2 * CODE, 0, pid, image })));
}

TEST(a_capture_gives_late_records_the_thread_and_code_of_their_time)
{
	struct spool spool;
	struct spe_splitter splitter = { { .frequency = 1000000000 }, put, .context = &spool };
	int fd = capture_file_new();
	struct error out;

	spool_init(&spool, fd);
	capture_file_put_image(&spool, 0, "a", NULL, 0);
	capture_file_put_image(&spool, 1, "b", NULL, 0);
	spool_put(&spool, RECORD(TTR_EVENT, 0, &(struct ttr_event){ 0 }));
	spool_put(&spool, RECORD(TTR_SPE, 0, &splitter.fixed));
	put_map(&spool, 1, 5, 0);
	put_map(&spool, 1, 6, 0);
	put_map(&spool, 15, 5, 1);
	spe_splitter_switch(&splitter, (struct spe_run){ 2, 5, 5 });
	spe_splitter_switch(&splitter, (struct spe_run){ 20, 6, 6 });
	spe_splitter_switch(&splitter, (struct spe_run){ 30, TTR_NONE, TTR_NONE });
	spe_splitter_put(&splitter,
			 BYTES(SPE_RECORD("\4", "\x0a") SPE_RECORD("\10", "\x10")
				       SPE_RECORD("\14", "\x15") SPE_RECORD("\20", "\x20") "\xb0"),
			 0, 40);
	spool_put(&spool, RECORD(TTR_END, 50, &(struct ttr_end){ 0 }));
	while (spool_work(&spool))
		continue;
	EXPECT_STREQ("5:a+4 5:b+8 6:a+12 -1:?+16 bad-record=1 unknown-process=1 ",
		     tell(capture_file_open(fd, &out), &out));
	spe_splitter_free(&splitter);
	spool_free(&spool);
	close(fd);
}

TEST(a_capture_has_the_layout_of_its_specification)
{
	const u64 words[] = { 1, 2, 3, 4, 5, 6, 7 | 8ULL << 32, 9 | 10ULL << 32 };
	const struct ttr_spe fixed = { .offset = 1,
				       .period = 2,
				       .midr = 3,
				       .counter = 4,
				       .counter_time = 5,
				       .frequency = 6,
				       .cpu = 7,
				       .pid = 8,
				       .tid = 9,
				       .event = 10 };

	ASSERT_EQ(sizeof(words), sizeof(fixed));
	EXPECT_EQ(0, memcmp(words, &fixed, sizeof(words)));
	EXPECT_EQ(32, TTR_SPE);
	EXPECT_EQ(32, TTR_GAP_COLLISION);
}

TEST_HARNESS_MAIN
