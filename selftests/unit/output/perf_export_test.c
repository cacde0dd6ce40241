// SPDX-License-Identifier: MIT
/* A capture that is exported as a perf.data reads back as the same threads and instructions. */
#include <unistd.h>

#include "decode/decode.h"
#include "output/export/export.h"
#include "support/capture_file.h"
#include "support/encoder.h"
#include "support/story.h"

#include "kselftest_harness.h"

#define PID 100
#define BASE 0x400000
#define BRANCH_TO_ITSELF 0x14000000
#define TURNS 3

static void put_turns(struct spool *spool, int cpu, s32 tid)
{
	struct dice dice = dice_of(0);
	struct encoder encoder = { .dice = &dice };
	struct ttr_trace trace = { .buffer = cpu, .tid = TTR_NONE, .flags = TTR_TRACE_RESTART };

	capture_file_put_etm(spool, cpu);
	spool_put(spool, RECORD(TTR_NAME, 0, (&(struct ttr_thread){ PID, tid })));
	encode_sync(&encoder);
	encode_trace_on(&encoder);
	encode_context(&encoder, BASE, &(struct pe_context){ .id = tid, .aarch64 = true });
	for (int i = 0; i < TURNS; i++)
		encode_atom(&encoder, true);
	encode_commit(&encoder, 0);
	spool_put(spool, RECORD(TTR_TRACE, 0, &trace, .tail = encoder.bytes.at,
				.tail_size = encoder.bytes.count));
	vec_free(&encoder.bytes);
}

/* Each of two CPUs runs one thread of the process. */
static int make_capture(void)
{
	const u32 code = BRANCH_TO_ITSELF;
	int fd = capture_file_new();
	struct spool spool;

	spool_init(&spool, fd);
	capture_file_put_image(&spool, 0, "/program", &code, sizeof(code));
	spool_put(&spool, RECORD(TTR_MAP, 0, (&(struct ttr_map){ BASE, BASE + 4096, 0, PID, 0 })));
	put_turns(&spool, 0, PID);
	put_turns(&spool, 1, PID + 1);
	spool_put(&spool, RECORD(TTR_END, 0, &(struct ttr_end){ 0 }));
	spool_work(&spool);
	spool_free(&spool);
	return fd;
}

static int export(int capture, const char *path, struct error *err)
{
	struct input *input = allocated(capture_file_open(capture, err));
	struct decode_options options = { 0 };
	struct results results;
	int ret;

	results_init(&results, input, &options);
	ret = perf_export(&(struct export_job){ .path = path, .results = &results }, err) == 1 ? 0 :
												 -1;
	results_free(&results);
	input_close(input);
	return ret;
}

TEST(a_thread_that_is_first_on_its_cpu_stays_in_its_process)
{
	const struct input_options options = { .symfs = "perf.data.symfs" };
	int capture = make_capture(), turns[2] = { 0 };
	const struct event *event;
	struct decoder *decoder;
	struct input *input;
	struct error err;

	scratch_enter();
	ASSERT_EQ(0, export(capture, "perf.data", &err));
	input = input_open("perf.data", &options, &err);
	ASSERT_NE(NULL, input);
	decoder = decoder_open(input, &(struct decode_options){ 0 });
	while (decoder_next(decoder, &event, &err) > 0) {
		EXPECT_NE(EVENT_GAP, event->kind);
		if (event->kind != EVENT_RANGE)
			continue;
		EXPECT_EQ(PID, event->track->runner.thread->pid);
		turns[event->track->runner.tid != PID]++;
	}
	EXPECT_EQ(TURNS, turns[0]);
	EXPECT_EQ(TURNS, turns[1]);
	decoder_close(decoder);
	input_close(input);
	scratch_leave();
	close(capture);
}

TEST_HARNESS_MAIN
