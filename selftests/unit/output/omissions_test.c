// SPDX-License-Identifier: MIT
/* The perf and snapshot exports name what they lose of a capture, and nothing that it lacks. */
#include <unistd.h>

#include "output/export/export.h"
#include "support/capture_file.h"
#include "support/encoder.h"
#include "support/story.h"

#include "kselftest_harness.h"

#define PID 100
#define BASE 0x400000
#define BRANCH_TO_NEXT 0x14000001
#define TRAP 0x03
#define LEAVES_OUT "this format leaves out "
#define NAMES "process IDs and thread names"

static const u32 code[] = { BRANCH_TO_NEXT, BRANCH_TO_NEXT, BRANCH_TO_NEXT };
static struct error said;

FIXTURE(omissions)
{
	struct spool spool;
	bool inexact;
};

#define put(self, ...) spool_put(&(self)->spool, RECORD(__VA_ARGS__))

FIXTURE_SETUP(omissions)
{
	scratch_enter();
	spool_init(&self->spool, capture_file_new());
	capture_file_put_image(&self->spool, 0, "/program", code, sizeof(code));
	put(self, TTR_NAME, 0, (&(struct ttr_thread){ PID, PID }));
	put(self, TTR_NAME, 0, (&(struct ttr_thread){ PID, PID + 1 }));
	put(self, TTR_MAP, 0, (&(struct ttr_map){ BASE, BASE + 4096, 0, PID, 0 }));
}

FIXTURE_TEARDOWN(omissions)
{
	close(self->spool.writer.fd);
	spool_free(&self->spool);
	scratch_leave();
}

/* Runs the first instruction, and traps at the second. */
static void put_segment(struct spool *spool, u32 buffer, s32 tid, u64 time)
{
	struct ttr_trace trace = { time, buffer, tid, .flags = TTR_TRACE_RESTART };
	struct dice dice = dice_of(0);
	struct encoder encoder = { .dice = &dice };

	encode_sync(&encoder);
	encode_trace_on(&encoder);
	encode_context(&encoder, BASE, &(struct pe_context){ .id = tid, .aarch64 = true });
	encode_timestamp(&encoder, time + 1);
	encode_atom(&encoder, true);
	encode_exception(&encoder, TRAP, BASE + 4);
	encode_timestamp(&encoder, time + 2);
	encode_commit(&encoder, 0);
	spool_put(spool, RECORD(TTR_TRACE, time + 3, &trace, .tail = encoder.bytes.at,
				.tail_size = encoder.bytes.count));
	vec_free(&encoder.bytes);
}

static void put_trace(struct spool *spool)
{
	capture_file_put_etm(spool, 0);
	put_segment(spool, 0, PID, 1000);
}

static void put_source_without_ids(struct spool *spool, u32 buffer, s32 cpu)
{
	static const struct ttr_register idr2 = { TTR_TRCIDR2, 0x488 };
	struct ttr_source source = { buffer, cpu, 0x10, TTR_PROTOCOL_ETMV4, TTR_TID_NOT_TRACED };

	spool_put(spool, RECORD(TTR_SOURCE, 0, &source, .tail = &idr2, .tail_size = sizeof(idr2)));
}

static void end(struct spool *spool)
{
	spool_put(spool, RECORD(TTR_END, 0, &(struct ttr_end){ 0 }));
	spool_work(spool);
}

static void hear(const char *text)
{
	if (!strstr(text, "saved next to it"))
		error_append(&said, "%s\n", text);
}

/* Returns its notices, or its error. */
static const char *exported(FIXTURE_DATA(omissions) * self, export_fn *write)
{
	struct input *input = allocated(capture_file_open(self->spool.writer.fd, &said));
	struct decode_options options = { 0 };
	struct results results;
	struct export_job job = { .path = write == perf_export ? "perf.data" : "snapshot",
				  .notice = hear,
				  .results = &results };

	said = (struct error){ 0 };
	results_init(&results, input, &options);
	if (!write(&job, &said))
		hear("nothing was decoded");
	self->inexact = job.inexact;
	results_free(&results);
	input_close(input);
	return said.text;
}

TEST_F(omissions, a_probe_that_was_hit_makes_both_formats_inexact)
{
	put(self, TTR_PROBE, 0, &(struct ttr_probe){ 4 });
	put_trace(&self->spool);
	end(&self->spool);
	EXPECT_NE(NULL, strstr(exported(self, snapshot_export), "uprobes were hit in /program"));
	EXPECT_TRUE(self->inexact);
	EXPECT_NE(NULL, strstr(exported(self, perf_export), "uprobes were hit in /program"));
	EXPECT_TRUE(self->inexact);
}

TEST_F(omissions, a_probe_that_was_not_hit_loses_nothing)
{
	put(self, TTR_PROBE, 0, &(struct ttr_probe){ 8 });
	put_trace(&self->spool);
	end(&self->spool);
	EXPECT_STREQ("", exported(self, perf_export));
	EXPECT_FALSE(self->inexact);
}

TEST_F(omissions, what_is_beside_the_trace_is_named)
{
	put(self, TTR_TRIGGER, 0, (&(struct ttr_trigger){ .pid = PID, .kind = TTR_TRIGGER_EXIT }));
	put(self, TTR_EVENT, 0, &(struct ttr_event){ 1 }, .tail = "cycles", .tail_size = 6);
	put_trace(&self->spool);
	put(self, TTR_SAMPLE, 2000, (&(struct ttr_sample){ BASE, 1, 0, PID, PID }));
	put(self, TTR_SWITCH, 2001, (&(struct ttr_switch){ 0, PID, PID }));
	put(self, TTR_WAIT, 2004, (&(struct ttr_wait){ 2002, 2003, { PID, PID }, { PID, PID } }));
	end(&self->spool);
	EXPECT_STREQ(LEAVES_OUT "samples, context switches, waits, the trigger\n",
		     exported(self, perf_export));
	EXPECT_STREQ(LEAVES_OUT "samples, context switches, waits, the trigger, " NAMES "\n",
		     exported(self, snapshot_export));
	EXPECT_FALSE(self->inexact);
}

TEST_F(omissions, only_a_snapshot_keeps_the_rate_of_the_clock)
{
	put(self, TTR_CLOCK, 500, (&(struct ttr_clock){ 500, NS_PER_SECOND, TTR_CLOCK_IN_TRACE }));
	put(self, TTR_HOLD, 900, &(struct ttr_hold){ 800 });
	put_trace(&self->spool);
	end(&self->spool);
	EXPECT_STREQ(LEAVES_OUT "holds of the target, the clock's rate, the clock's start\n",
		     exported(self, perf_export));
	EXPECT_STREQ(LEAVES_OUT "holds of the target, the clock's start, " NAMES "\n",
		     exported(self, snapshot_export));
}

TEST_F(omissions, perf_cannot_tell_untraced_threads_apart_on_one_source)
{
	put_source_without_ids(&self->spool, 0, 0);
	put_segment(&self->spool, 0, PID, 1000);
	put_segment(&self->spool, 0, PID + 1, 2000);
	end(&self->spool);
	EXPECT_NE(NULL, strstr(exported(self, perf_export), "only one thread for each CPU"));
	EXPECT_TRUE(self->inexact);
	EXPECT_STREQ(LEAVES_OUT NAMES ", thread IDs\n", exported(self, snapshot_export));
	EXPECT_FALSE(self->inexact);
}

TEST_F(omissions, sources_that_share_a_cpu_keep_their_threads_but_not_its_number)
{
	for (int i = 0; i < 2; i++) {
		put_source_without_ids(&self->spool, i, 0);
		put_segment(&self->spool, i, PID + i, 1000);
	}
	end(&self->spool);
	EXPECT_STREQ(LEAVES_OUT "some CPUs' numbers\n", exported(self, perf_export));
	EXPECT_FALSE(self->inexact);
}

TEST_HARNESS_MAIN
