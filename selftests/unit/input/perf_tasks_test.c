// SPDX-License-Identifier: MIT
/* The thread and the mappings that each fragment of a perf.data is given. */
#include <fcntl.h>

#include "support/perf_fixture.h"

#define LOW 0x400000
#define HIGH 0x500000
#define CLASH_NOTICE                                                                     \
	"notice: /b replaced /a during the trace, so addresses that they share are not " \
	"decoded: record the later one on its own\n"

static void begin(u64 trcconfigr)
{
	story.probes[0] = LOW;
	story.probes[1] = HIGH;
	perf_data_info(&data, trcconfigr);
	perf_data_comm(&data, 5, 5, true);
	perf_data_mmap(&data, LOW, "/a");
}

static void exec(u64 address)
{
	perf_data_comm(&data, data.pid, data.pid, true);
	perf_data_mmap(&data, address, "/b");
}

static void run(s32 pid, s32 tid, s32 cpu)
{
	data.pid = pid;
	data.tid = tid;
	data.cpu = cpu;
	perf_data_start(&data);
}

TEST_F(perf, records_go_by_time_and_not_by_place)
{
	begin(CONTEXT_IDS);
	data.time = 300;
	run(5, 5, 0);
	perf_data_trace(&data, "late", AUX_RAW);
	data.time = 100;
	run(5, 5, 1);
	perf_data_trace(&data, "early", AUX_RAW);
	exec(LOW);
	EXPECT_STORY("0: early unformatted tid 5 /a+0 -\n1: late unformatted tid 5 /b+0 -\n");
}

TEST_F(perf, code_that_has_been_writable_is_not_the_files)
{
	begin(CONTEXT_IDS);
	data.writable = true;
	perf_data_mmap(&data, LOW, "/a");
	data.writable = false;
	perf_data_mmap(&data, LOW, "/a");
	run(5, 5, 0);
	perf_data_trace(&data, "patched", AUX_RAW);
	EXPECT_STORY("0: patched unformatted tid 5 [modified code]? -\n");
}

TEST_F(perf, nor_is_a_part_that_is_made_executable_again)
{
	begin(CONTEXT_IDS);
	data.half_mapped = true;
	perf_data_mmap(&data, LOW, "/a");
	run(5, 5, 0);
	perf_data_trace(&data, "patched", AUX_RAW);
	EXPECT_STORY("0: patched unformatted tid 5 [modified code]? -\n");
}

TEST_F(perf, without_times_a_mapping_written_late_still_counts)
{
	data.per_thread = data.timeless = true;
	begin(NO_OPTIONS);
	perf_data_fork(&data, 5, 6);
	data.tid = 6;
	perf_data_trace(&data, "one", 0);
	data.tid = 5;
	perf_data_mmap(&data, HIGH, "/b");
	EXPECT_STORY("0: one tid 6 /a+0 /b+0\n");
}

TEST_F(perf, a_child_starts_with_its_parents_code)
{
	begin(CONTEXT_IDS);
	perf_data_fork(&data, 7, 7);
	perf_data_mmap(&data, HIGH, "/b");
	run(7, 7, 0);
	perf_data_trace(&data, "child", 0);
	EXPECT_STORY("0: child tid 7 /a+0 -\n");
}

TEST_F(perf, the_fragment_with_an_exec_sees_both_programs)
{
	begin(CONTEXT_IDS);
	perf_data_trace(&data, "before", 0);
	exec(HIGH);
	perf_data_trace(&data, "across", 0);
	perf_data_trace(&data, "after", 0);
	EXPECT_STORY("0: before tid 5 /a+0 -\n0: across tid 5 /a+0 /b+0\n0: after tid 5 - /b+0\n");
}

TEST_F(perf, code_at_the_same_addresses_is_not_guessed)
{
	begin(CONTEXT_IDS);
	perf_data_mmap(&data, LOW, "/b");
	perf_data_trace(&data, "across", 0);
	perf_data_trace(&data, "after", 0);
	EXPECT_STORY(CLASH_NOTICE "0: across tid 5 /a or /b? -\n0: after tid 5 /b+0 -\n");
}

/* Both programs begin at LOW + 0x800. In a @whole_run, the first one's exec is traced too. */
static void exec_at_the_same_entry(bool whole_run)
{
	static const char flags[] =
		"-static -Wl,-z,noseparate-code,-Ttext=0x400800,--build-id=none";

	scratch_build("root/a", flags, ".globl _start\n_start: svc #0\n");
	scratch_build("root/b", flags, ".globl _start\n_start: ret\n");
	data.per_thread = true;
	begin(NO_OPTIONS);
	if (!whole_run)
		perf_data_start(&data);
	exec(LOW);
}

/* clang-format off */
#define SYNC		0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x80, 0x01, 0x00
#define ON_AT_ENTRY	0x04, 0x82, 0x00, 0x04, 0x40, 0x00, 0x30
#define ON_ELSEWHERE	0x04, 0x82, 0x08, 0x04, 0x40, 0x00, 0x30
#define FAULT		0x06, 0x16, 0x95, 0x00
#define CALL		0x06, 0x04, 0x95, 0x01
#define ATOM		0xf7
/* clang-format on */

TEST_F(perf, an_exec_is_found_where_a_call_leads_to_the_entry)
{
	static const u8 trace[] = {
		SYNC, ON_AT_ENTRY, FAULT, ON_AT_ENTRY, CALL, ON_AT_ENTRY, ATOM
	};

	exec_at_the_same_entry(true);
	perf_data_bytes(&data, trace, sizeof(trace), AUX_RAW);
	EXPECT_STORY("0: 15 bytes unformatted tid 5 - -\n0+ 22 bytes unformatted tid 5 /a+0 -\n"
		     "0+ 7 bytes unformatted tid 5 /b+0 -\n");
}

TEST_F(perf, a_fragment_may_end_within_the_exec)
{
	static const u8 trace[] = { SYNC, ON_ELSEWHERE, ATOM, CALL };

	exec_at_the_same_entry(false);
	perf_data_bytes(&data, trace, sizeof(trace), AUX_RAW);
	perf_data_trace(&data, "after", AUX_RAW);
	EXPECT_STORY("0: 26 bytes unformatted tid 5 /a+0 -\n0: after unformatted tid 5 /b+0 -\n");
}

TEST_F(perf, a_fragment_may_begin_within_the_exec)
{
	static const u8 trace[] = { SYNC, ON_AT_ENTRY, ATOM };

	exec_at_the_same_entry(false);
	perf_data_bytes(&data, trace, sizeof(trace), AUX_RAW);
	EXPECT_STORY("0: 22 bytes unformatted tid 5 /b+0 -\n");
}

TEST_F(perf, a_run_with_no_bytes_may_have_no_aux_record)
{
	begin(CONTEXT_IDS);
	run(5, 5, 0);
	exec(LOW);
	run(5, 5, 0);
	perf_data_trace(&data, "own", AUX_RAW);
	EXPECT_STORY("0: own unformatted tid 5 /b+0 -\n");

	begin(CONTEXT_IDS);
	run(5, 5, 0);
	exec(HIGH);
	run(5, 5, 1);
	perf_data_trace(&data, "shared", 0);
	EXPECT_STORY("0: shared tid 5 /a+0 /b+0\n");
}

TEST_F(perf, what_a_loader_maps_beyond_the_code_is_no_rival)
{
	scratch_build("root/a", "-static", ".globl _start\n_start: ret\n");
	begin(CONTEXT_IDS);
	perf_data_mmap(&data, LOW + 0x8000, "/b");
	perf_data_trace(&data, "one", 0);
	story.probes[1] = LOW + 0x8000;
	EXPECT_STORY("0: one tid 5 /a+0 /b+0\n");
}

/* Frames of trace ID 0x10, with fourteen bytes in each. */
static void trace_in_frames(const u8 *trace, size_t size, u64 flags)
{
	u8 frames[64] = { 0 };

	for (size_t i = 0; i < size; i++) {
		u8 *frame = frames + i / 14 * 16, at = i % 14 + 1;

		frame[0] = 0x10 << 1 | 1;
		frame[at] = at % 2 ? trace[i] : trace[i] & ~1;
		frame[15] |= at % 2 ? 0 : (trace[i] & 1) << at / 2;
	}
	perf_data_bytes(&data, frames, (size + 13) / 14 * 16, flags);
}

TEST_F(perf, the_frame_with_an_exec_is_shared_out)
{
	static const u8 trace[] = { SYNC, ON_AT_ENTRY, ATOM, ATOM,	 ATOM,
				    ATOM, ATOM,	       CALL, ON_AT_ENTRY };

	exec_at_the_same_entry(true);
	trace_in_frames(trace, sizeof(trace), 0);
	EXPECT_NE(NULL, strstr(told(), " tid 5 lead 10:3 /b+0 -\n"));
}

TEST_F(perf, an_exec_that_a_wrap_overwrote_came_before_what_is_left)
{
	static const u8 trace[] = { SYNC, ON_ELSEWHERE, ATOM };

	exec_at_the_same_entry(true);
	trace_in_frames(trace, sizeof(trace), PERF_AUX_FLAG_TRUNCATED);
	EXPECT_NE(NULL, strstr(told(), " tid 5 /b+0 -\n"));
	exec_at_the_same_entry(true);
	trace_in_frames(trace, sizeof(trace), 0);
	EXPECT_NE(NULL, strstr(told(), " tid 5 /a or /b? -\n"));
}

TEST_F(perf, after_a_wrap_the_last_call_tells_whose_trace_is_left)
{
	static const u8 trace[] = { SYNC, ON_AT_ENTRY, CALL };

	for (int call_is_new = false; call_is_new <= true; call_is_new++) {
		exec_at_the_same_entry(false);
		if (call_is_new)
			renameat2(AT_FDCWD, "root/a", AT_FDCWD, "root/b", RENAME_EXCHANGE);
		trace_in_frames(trace, sizeof(trace), PERF_AUX_FLAG_TRUNCATED);
		EXPECT_NE(NULL, strstr(told(), call_is_new ? " /b+0 -\n" : " /a+0 -\n"));
	}
}

TEST_F(perf, a_program_that_was_never_traced_is_no_rival)
{
	data.enable_on_exec = true;
	story.probes[0] = LOW;
	perf_data_info(&data, CONTEXT_IDS);
	perf_data_comm(&data, 5, 5, false);
	perf_data_mmap(&data, LOW, "/a");
	perf_data_start(&data);
	exec(LOW);
	perf_data_trace(&data, "one", 0);
	EXPECT_STORY("0: one tid 5 /b+0\n");
}

TEST_F(perf, a_shared_sink_holds_trace_from_before_its_last_cpu_started)
{
	begin(CONTEXT_IDS);
	run(5, 5, 0);
	exec(HIGH);
	run(9, 9, 1);
	data.cpu = 0, data.pid = data.tid = 5;
	perf_data_trace(&data, "", 0);
	data.cpu = 1, data.pid = data.tid = 9;
	perf_data_trace(&data, "both", 0);
	story.tid = 5;
	/* This text has no sync of the first turn's. */
	EXPECT_STORY("0: both threads of -1 /a+0 /b+0\ngap shared-sink 0\n");
}

TEST_F(perf, threads_of_one_process_decode_without_context_ids)
{
	begin(NO_OPTIONS);
	run(5, 6, 1);
	perf_data_trace(&data, "", 0);
	run(5, 7, 0);
	perf_data_trace(&data, "both", 0);
	EXPECT_STORY("0: both threads of 5 /a+0 -\ngap shared-sink 0\n");
}

static void switch_to(u64 tid)
{
	u64 next = tid << 32 | tid;

	perf_data_record(&data, PERF_RECORD_SWITCH_CPU_WIDE, PERF_RECORD_MISC_SWITCH_OUT, &next,
			 sizeof(next), NULL);
	data.pid = data.tid = (s32)tid;
}

/* Linux hands a running event from one thread to the next, with no new start record. */
TEST_F(perf, trace_that_spans_a_switch_between_targets_is_credited_to_neither)
{
	begin(NO_OPTIONS);
	perf_data_fork(&data, 5, 6);
	run(5, 5, 0);
	data.tid = 6;
	perf_data_record(&data, PERF_RECORD_SWITCH, 0, "", 0, NULL);
	data.tid = 5;
	perf_data_record(&data, PERF_RECORD_SWITCH, 0, "", 0, NULL);
	perf_data_trace(&data, "both", AUX_RAW);
	EXPECT_STORY("0: both unformatted threads of 5 /a+0 -\n");
}

TEST_F(perf, switch_records_name_the_thread_of_a_whole_cpu)
{
	data.whole_cpus = true;
	begin(NO_OPTIONS);
	run(0, 0, 0);
	switch_to(5);
	switch_to(0);
	perf_data_trace(&data, "alone", AUX_RAW);
	switch_to(5);
	switch_to(9);
	perf_data_trace(&data, "mixed", AUX_RAW);
	EXPECT_STORY("0: alone unformatted tid 5 /a+0 -\n0: mixed unformatted threads of -1 - -\n");
}

TEST_HARNESS_MAIN
