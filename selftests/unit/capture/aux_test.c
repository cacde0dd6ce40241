// SPDX-License-Identifier: MIT
/* What the perf backend makes of orders of events that a board gives only by chance. */
#include "capture/backends/perf/aux.h"

#include "kselftest_harness.h"

#define RAW PERF_AUX_FLAG_CORESIGHT_FORMAT_RAW
/* Version 0.1, which names the sink. */
#define HW_ID(sink, trace_id) (BIT(56) | (sink) << 8 | (trace_id))

static char story[KIB];

static void tell(void *context, const struct record *record)
{
	static const char *const reasons[] = {
		[TTR_GAP_WRAP] = "wrap",	   [TTR_GAP_RING_FULL] = "ring-full",
		[TTR_GAP_SINK_FULL] = "sink-full", [TTR_GAP_SHARED_SINK] = "shared-sink",
		[TTR_GAP_NO_SOURCE] = "untraced",
	};
	const struct ttr_source *source = record->fixed;
	const struct ttr_trace *trace = record->fixed;
	const struct ttr_gap *gap = record->fixed;
	char *at = strchr(context, 0);

	if (record->type == TTR_SOURCE)
		sprintf(at, "cpu%d=%x@%u ", source->cpu, source->trace_id, source->buffer);
	else if (record->type == TTR_TRACE)
		sprintf(at, "%.*s@%u:%" PRIu64 "-%" PRIu64 " ", (int)record->tail_size,
			(const char *)record->tail, trace->buffer, trace->time_start, record->time);
	else if (record->type == TTR_GAP)
		sprintf(at, "%s:%" PRIu64 "-%" PRIu64 " ", reasons[gap->reason], gap->time_start,
			record->time);
}

static void start(struct aux *aux, u64 time, u32 cpu)
{
	aux_take(aux, &(struct aux_event){ time, PERF_RECORD_ITRACE_START, cpu });
}

static void leave(struct aux *aux, u64 time, u32 cpu)
{
	aux_take(aux, &(struct aux_event){ time, AUX_ANY_SWITCH, cpu, .tid = 99 });
}

static void run(struct aux *aux, u64 time, u32 cpu)
{
	aux_take(aux, &(struct aux_event){ time, PERF_RECORD_SWITCH, cpu, .arrives = true });
}

static void identify(struct aux *aux, u32 cpu, u64 id)
{
	aux_take(aux, &(struct aux_event){ 0, PERF_RECORD_AUX_OUTPUT_HW_ID, cpu, .hw_id = id });
}

static void stop(struct aux *aux, u64 time, u32 cpu, u64 offset, u64 size, u64 flags)
{
	struct perf_aux record = { offset, size, flags };

	aux_take(aux, &(struct aux_event){ time, PERF_RECORD_AUX, cpu,
					   .fragment = aux_fragment_of(&record, true) });
}

FIXTURE(events)
{
	struct aux aux;
};

FIXTURE_SETUP(events)
{
	static const char *const buffers[] = { "abcdefgh", "ABCDabcd" };

	aux_init(&self->aux, tell, story);
	self->aux.size = 8;
	for (s32 cpu = 0; cpu < 2; cpu++)
		vec_push(&self->aux.cpus,
			 (struct aux_cpu){ .unit.source.fixed = { 0, cpu, 0x10 + 2 * cpu },
					   .data = (const u8 *)buffers[cpu] });
	start(&self->aux, 1, 0);
}

FIXTURE_TEARDOWN(events)
{
	aux_free(&self->aux);
}

TEST_F(events, the_last_cpu_to_stop_gives_the_trace_of_both)
{
	start(&self->aux, 2, 1);
	run(&self->aux, 2, 1);
	run(&self->aux, 2, 0);
	leave(&self->aux, 3, 0);
	run(&self->aux, 3, 1);
	stop(&self->aux, 4, 1, 14, 4, 0);
	EXPECT_STREQ("cpu0=10@2 cpu1=12@2 cd@2:1-4 AB@2:1-4 ", story);
	EXPECT_EQ(9, aux_oldest(&self->aux, 9));
}

TEST_F(events, two_sinks_may_use_one_trace_id)
{
	identify(&self->aux, 0, HW_ID(5, 1));
	start(&self->aux, 2, 1);
	identify(&self->aux, 1, HW_ID(6, 1));
	stop(&self->aux, 3, 1, 0, 2, 0);
	stop(&self->aux, 4, 0, 0, 2, 0);
	EXPECT_STREQ("cpu1=1@2 AB@2:1-3 cpu0=1@3 ab@3:1-4 ", story);
}

TEST_F(events, two_that_stop_at_once_lose_it)
{
	start(&self->aux, 2, 1);
	leave(&self->aux, 3, 0);
	leave(&self->aux, 4, 1);
	start(&self->aux, 5, 0);
	stop(&self->aux, 6, 0, 0, 4, 0);
	EXPECT_STREQ("shared-sink:1-6 cpu0=10@2 cpu1=12@2 abcd@2:1-6 ", story);
}

TEST_F(events, under_the_lock_that_is_a_gap_only_if_the_lock_turns_out_to_have_failed)
{
	self->aux.locked = true;
	start(&self->aux, 2, 1);
	leave(&self->aux, 3, 0);
	leave(&self->aux, 4, 1);
	start(&self->aux, 5, 0);
	stop(&self->aux, 6, 0, 0, 4, 0);
	EXPECT_STREQ("cpu0=10@2 cpu1=12@2 abcd@2:1-6 ", story);
	aux_lose_lock(&self->aux, 7);
	EXPECT_STREQ("cpu0=10@2 cpu1=12@2 abcd@2:1-6 shared-sink:1-7 ", story);
}

TEST_F(events, one_that_joins_a_stopped_sink_repeats_the_trace)
{
	stop(&self->aux, 2, 0, 0, 4, 0);
	start(&self->aux, 3, 1);
	stop(&self->aux, 4, 1, 4, 4, 0);
	EXPECT_STREQ("cpu0=10@2 cpu1=12@2 abcd@2:1-2 shared-sink:3-4 ", story);
}

TEST_F(events, the_repeat_may_go_to_the_cpu_that_had_the_original)
{
	stop(&self->aux, 2, 0, 0, 4, 0);
	start(&self->aux, 3, 1);
	start(&self->aux, 4, 0);
	leave(&self->aux, 5, 1);
	stop(&self->aux, 6, 0, 8, 4, 0);
	EXPECT_STREQ("cpu0=10@2 cpu1=12@2 abcd@2:1-2 shared-sink:3-6 ", story);
}

TEST_F(events, a_loop_may_repeat_its_trace)
{
	stop(&self->aux, 2, 0, 0, 4, 0);
	start(&self->aux, 3, 0);
	stop(&self->aux, 4, 0, 8, 4, 0);
	EXPECT_STREQ("cpu0=10@2 cpu1=12@2 abcd@2:1-2 abcd@2:3-4 ", story);
}

TEST_F(events, a_wrap_disables_the_event_until_it_is_resumed)
{
	stop(&self->aux, 2, 0, 0, 4, PERF_AUX_FLAG_TRUNCATED);
	aux_resume(&self->aux, self->aux.cpus.at, 5);
	aux_resume(&self->aux, self->aux.cpus.at, 6);
	EXPECT_STREQ("wrap:1-2 cpu0=10@2 cpu1=12@2 abcd@2:1-2 ring-full:2-5 ", story);
}

TEST_F(events, a_trbe_goes_on_after_it_fills)
{
	stop(&self->aux, 2, 0, 0, 4, RAW | PERF_AUX_FLAG_COLLISION);
	stop(&self->aux, 3, 0, 4, 2, RAW);
	EXPECT_STREQ("cpu0=10@0 abcd@0:1-2 sink-full:1-2 ef@0:2-3 ", story);
}

TEST_F(events, a_cpu_that_stops_early_went_offline)
{
	start(&self->aux, 1, 1);
	stop(&self->aux, 2, 1, 0, 0, RAW);
	stop(&self->aux, 9, 0, 0, 0, RAW);
	self->aux.whole_cpus = true;
	aux_finish(&self->aux, 8);
	EXPECT_STREQ("untraced:2-8 ", story);
}

TEST_HARNESS_MAIN
