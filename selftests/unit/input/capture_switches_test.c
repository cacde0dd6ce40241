// SPDX-License-Identifier: MIT
/* The threads that the reader gives to trace with no thread IDs. */
#include <unistd.h>

#include "format/writer.h"
#include "support/capture_file.h"

#include "kselftest_harness.h"

#define TRACE_ID(cpu) (0x10 + (cpu))

static void put_switch(struct writer *writer, u64 time, s32 cpu, s32 pid, s32 tid)
{
	struct ttr_switch change = { cpu, pid, tid };

	writer_put(writer, RECORD(TTR_SWITCH, time, &change));
}

static void put_segment(struct writer *writer, u64 start, u64 end)
{
	struct ttr_trace trace = { start, 0, TTR_NONE, TTR_FRAMING_FORMATTER, TTR_TRACE_RESTART };

	writer_put(writer, RECORD(TTR_TRACE, end, &trace, .tail = "x", .tail_size = 1));
}

static int tell_thread(char *to, const s32 *tids, int cpu, char end)
{
	s32 tid = tids ? tids[TRACE_ID(cpu)] : NO_TID;

	if (tid_is_several(tid))
		return sprintf(to, "several(%d)%c", tid_of_several(tid), end);
	return sprintf(to, "%d%c", tid, end);
}

/* The threads of both CPUs for each segment. */
static const char *threads(struct writer *writer)
{
	static char text[KIB];
	struct input_item item;
	struct input *input;
	struct error err;
	char *at = text;

	writer_put(writer, RECORD(TTR_END, 0, &(struct ttr_end){ 0 }));
	writer_flush(writer);
	input = capture_file_open(writer->fd, &err);
	while (input_next(input, &item, &err) > 0) {
		if (item.kind != ITEM_CHUNK)
			continue;
		at += tell_thread(at, item.chunk.tids, 0, ',');
		at += tell_thread(at, item.chunk.tids, 1, ' ');
	}
	input_close(input);
	return text;
}

FIXTURE(two_cpus)
{
	struct writer writer;
};

FIXTURE_SETUP(two_cpus)
{
	writer_init(&self->writer, capture_file_new());
	for (s32 cpu = 0; cpu < 2; cpu++) {
		struct ttr_source source = { 0, cpu, TRACE_ID(cpu), TTR_PROTOCOL_ETMV4 };

		writer_put(&self->writer, RECORD(TTR_SOURCE, 0, &source));
	}
	put_switch(&self->writer, 1, 0, 7, 8);
}

FIXTURE_TEARDOWN(two_cpus)
{
	close(self->writer.fd);
	writer_free(&self->writer);
}

TEST_F(two_cpus, each_has_its_own_thread_until_the_next_switch)
{
	put_switch(&self->writer, 2, 1, 20, 20);
	put_switch(&self->writer, 12, 1, TTR_NONE, TTR_NONE);
	put_switch(&self->writer, 25, 1, 30, 31);
	put_segment(&self->writer, 0, 10);
	put_segment(&self->writer, 10, 20);
	put_segment(&self->writer, 20, 30);
	EXPECT_STREQ("8,20 8,20 8,31 ", threads(&self->writer));
}

TEST_F(two_cpus, threads_that_take_turns_keep_only_their_process)
{
	put_switch(&self->writer, 5, 0, 7, 9);
	put_segment(&self->writer, 0, 10);
	put_segment(&self->writer, 10, 20);
	EXPECT_STREQ("several(7),-1 9,-1 ", threads(&self->writer));
}

TEST_F(two_cpus, processes_that_take_turns_keep_nothing)
{
	put_switch(&self->writer, 5, 0, 20, 20);
	put_segment(&self->writer, 0, 10);
	put_segment(&self->writer, 10, 20);
	EXPECT_STREQ("several(-1),-1 20,-1 ", threads(&self->writer));
}

TEST_F(two_cpus, an_exit_ends_a_turn)
{
	writer_put(&self->writer, RECORD(TTR_EXIT, 5, (&(struct ttr_thread){ 7, 8 })));
	put_switch(&self->writer, 15, 0, 20, 20);
	put_segment(&self->writer, 10, 20);
	EXPECT_STREQ("20,-1 ", threads(&self->writer));
}

TEST_F(two_cpus, after_lost_switches_any_thread_may_run)
{
	struct ttr_gap gap = { .time_start = 5, .reason = TTR_GAP_SWITCHES, .cpu = 0 };

	put_switch(&self->writer, 15, 0, 7, 8);
	writer_put(&self->writer, RECORD(TTR_GAP, 6, &gap));
	put_segment(&self->writer, 0, 10);
	put_segment(&self->writer, 20, 30);
	EXPECT_STREQ("several(-1),-1 8,-1 ", threads(&self->writer));
}

TEST_HARNESS_MAIN
