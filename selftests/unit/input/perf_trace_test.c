// SPDX-License-Identifier: MIT
/* The trace, sources and gaps of each kind of perf.data. */
#include "support/perf_fixture.h"

#define INFO 70
#define HW_ID 21
#define TIME_CONV 79
#define TWO_CPUS 0x800000002
#define ONE_CPU 0x800000001
#define ID_REGISTERS 0x28000ea1, 0x4100f403, 0x488, 0, 0xcc
#define FRAME_A "aaaaaaaaaaaaaaaa"
#define FRAME_B "bbbbbbbbbbbbbbbb"
#define FRAME_C "cccccccccccccccc"
#define BOTH_SOURCES                            \
	"etm0: etmv4, buffer 0, id 10, cpu 0\n" \
	"etm1: etmv4, buffer 0, id 12, cpu 1\n"

static void begin(void)
{
	perf_data_info(&data, CONTEXT_IDS);
	perf_data_comm(&data, 5, 5, true);
}

TEST_F(perf, every_ring_of_a_shared_sink_is_one_buffer)
{
	story.sources = true;
	begin();
	perf_data_trace(&data, "one", 0);
	data.cpu = 1;
	perf_data_trace(&data, "two", 0);
	EXPECT_STORY(BOTH_SOURCES "0: one tid 5\n0: two tid 5\n");
	EXPECT_EQ(TID_IN_CONTEXT_ID, story.last_source.tid_field);
	EXPECT_EQ(0x488, story.last_source.regs[TRCIDR2]);
}

TEST_F(perf, a_buffer_that_is_delivered_twice_counts_once)
{
	begin();
	perf_data_trace(&data, FRAME_A, 0);
	data.cpu = 1;
	perf_data_trace(&data, FRAME_A, 0);
	perf_data_trace(&data, FRAME_B, 0);
	EXPECT_STORY("0: " FRAME_A " tid 5\ngap shared-sink 0\n0: " FRAME_B " tid 5\n");
}

TEST_F(perf, turns_that_no_cpu_collects_are_a_gap)
{
	begin();
	perf_data_start(&data);
	data.cpu = 1;
	perf_data_comm(&data, 5, 6, false);
	perf_data_start(&data);
	EXPECT_STORY("gap shared-sink 0\n");
}

TEST_F(perf, each_trbe_is_a_buffer)
{
	story.sources = true;
	begin();
	data.cpu = 1;
	perf_data_trace(&data, "one", AUX_RAW);
	data.cpu = 0;
	perf_data_trace(&data, "two", AUX_RAW);
	EXPECT_STORY("etm1: etmv4, buffer 0, id 12, cpu 1\n0: one unformatted tid 5\n"
		     "etm0: etmv4, buffer 1, id 10, cpu 0\n1: two unformatted tid 5\n");
}

TEST_F(perf, per_thread_trbe_has_no_cpu)
{
	story.sources = data.per_thread = data.timeless = true;
	begin();
	perf_data_trace(&data, "one", AUX_RAW);
	perf_data_comm(&data, 5, 6, false);
	perf_data_trace(&data, "two", AUX_RAW);
	EXPECT_STORY("etm: etmv4, buffer 0, id 10, cpu -1\n"
		     "0: one unformatted tid 5\n0: two unformatted tid 6\n");
}

TEST_F(perf, metadata_version_0)
{
	story.sources = true;
	perf_data_words(&data, INFO, 3, 0, TWO_CPUS, 0, ETMV4_MAGIC, 0, 1, 0x10, ID_REGISTERS,
			ETMV4_MAGIC, 1, 0x8081, 0x12, ID_REGISTERS);
	perf_data_trace(&data, "one", 0);
	EXPECT_STORY(BOTH_SOURCES "0: one\n");
	EXPECT_EQ(TID_IN_VMID, story.last_source.tid_field);
}

TEST_F(perf, metadata_of_etmv3_and_ptm)
{
	story.sources = true;
	perf_data_words(&data, INFO, 3, 1, TWO_CPUS, 0, ETMV3_MAGIC, 0, 4, 0, 0x10, 0x344008f2,
			0x410cf250, ETMV3_MAGIC, 1, 4, 0x4000, 0x12, 0x34c01ac2, 0x411cf312);
	perf_data_trace(&data, "one", 0);
	EXPECT_STORY("etm0: etmv3, buffer 0, id 10, cpu 0\nptm1: ptm, buffer 0, id 12, cpu 1\n"
		     "0: one\n");
	EXPECT_EQ(0x34c01ac2, story.last_source.regs[ETMCCER]);
}

static void version_2_with_ts_source(u64 source)
{
	perf_data_words(&data, TIME_CONV, 21, 40 << 21, 1000, 0, UINT64_MAX, 1);
	perf_data_words(&data, INFO, 3, 2, ONE_CPU, 0, ETE_MAGIC, 3, 11, 0x841, 0x80000016,
			ID_REGISTERS, 0x47705a13, source, 0xdead, 0xdead);
	data.cpu = 3;
	perf_data_trace(&data, "one", 0);
}

TEST_F(perf, metadata_version_2_has_a_clock_if_timestamps_are_virtual)
{
	story.sources = true;
	version_2_with_ts_source(1);
	EXPECT_STORY("ete3: ete, buffer 0, id 16, cpu 3\n0: one\n");
	EXPECT_EQ(0x47705a13, story.last_source.regs[TRCDEVARCH]);
	EXPECT_TRUE(story.clock.known);
	EXPECT_EQ(1400, story.clock.ns +
				((10 - story.clock.ticks) * story.clock.mult >> story.clock.shift));
	version_2_with_ts_source(2);
	told();
	EXPECT_FALSE(story.clock.known);
}

TEST_F(perf, hardware_ids_replace_guesses)
{
	story.sources = true;
	begin();
	data.cpu = 1;
	perf_data_trace(&data, "one", 0);
	perf_data_words(&data, HW_ID, 0x10);
	EXPECT_STORY("etm1: etmv4, buffer 0, id 10, cpu 1\n0: one tid 5\n");
}

TEST_F(perf, hardware_ids_repeat_across_sinks)
{
	story.sources = true;
	begin();
	for (data.cpu = 0; data.cpu < 2; data.cpu++) {
		perf_data_words(&data, HW_ID, BIT(56) | (u64)(0xa0 + data.cpu) << 8 | 2);
		perf_data_trace(&data, "one", 0);
	}
	EXPECT_STORY("etm0: etmv4, buffer 0, id 2, cpu 0\n0: one tid 5\n"
		     "etm1: etmv4, buffer 1, id 2, cpu 1\n1: one tid 5\n");
}

TEST_F(perf, one_extent_holds_several_fragments_and_padding)
{
	begin();
	perf_data_aux(&data, 0, 3, AUX_RAW);
	perf_data_auxtrace(&data, 0, "oneppptwo", 9);
	perf_data_aux(&data, 6, 3, AUX_RAW);
	perf_data_aux(&data, 9, 5, AUX_RAW);
	perf_data_auxtrace(&data, 9, "three", 5);
	EXPECT_STORY("0: one unformatted tid 5\n0: two unformatted tid 5\n"
		     "0: three unformatted tid 5\n");
}

TEST_F(perf, a_fragment_goes_on_across_extents_and_chunks)
{
	static u8 trace[300 * KIB];

	begin();
	perf_data_auxtrace(&data, 0, trace, sizeof(trace));
	perf_data_auxtrace(&data, sizeof(trace), FRAME_A, 16);
	perf_data_aux(&data, 0, sizeof(trace) + 16, 0);
	EXPECT_STORY("0: 262144 bytes tid 5\n0+ 45056 bytes tid 5\n0+ " FRAME_A " tid 5\n");
}

TEST_F(perf, flags_and_lost_records_are_gaps)
{
	begin();
	perf_data_trace(&data,
			"\xff\xff\xff\x7f\xff\xff\xff\x7f\xff\xff\xff\x7f\xff\xff\xff\x7f" FRAME_A,
			PERF_AUX_FLAG_TRUNCATED);
	perf_data_trace(&data, "", PERF_AUX_FLAG_TRUNCATED);
	perf_data_trace(&data, "two", AUX_RAW | PERF_AUX_FLAG_COLLISION);
	perf_data_trace(&data, "three", AUX_RAW | PERF_AUX_FLAG_PARTIAL);
	perf_data_words(&data, PERF_RECORD_LOST, 77, 3);
	perf_data_aux(&data, 0x1000, 64, AUX_RAW);
	EXPECT_STORY("gap wrap 0\n0: " FRAME_A " tid 5\ngap ring-full 0\n"
		     "1: two unformatted tid 5\ngap sink-full 0\n"
		     "1: three unformatted tid 5\ngap sink-error 0\n"
		     "gap sideband-lost 0\ngap no-data 64\n");
}

TEST_F(perf, trace_whose_aux_record_was_lost_is_kept)
{
	begin();
	perf_data_auxtrace(&data, 0, FRAME_A FRAME_B FRAME_C, 48);
	perf_data_aux(&data, 16, 16, 0);
	EXPECT_STORY("0: " FRAME_A "\n0: " FRAME_B " tid 5\n0: " FRAME_C "\n");
}

TEST_F(perf, without_aux_records_each_extent_is_a_fragment)
{
	data.per_thread = true;
	begin();
	perf_data_auxtrace(&data, 0, FRAME_A, 16);
	perf_data_auxtrace(&data, 16, FRAME_B, 16);
	EXPECT_STORY("0: " FRAME_A " tid 5\n0: " FRAME_B " tid 5\n");
}

TEST_F(perf, snapshots_hold_the_end_of_the_ring_once)
{
	begin();
	perf_data_aux(&data, 64, 64, PERF_AUX_FLAG_OVERWRITE);
	perf_data_aux(&data, 80, 16, PERF_AUX_FLAG_OVERWRITE);
	perf_data_auxtrace(&data, 40, "--------" FRAME_A FRAME_B, 40);
	perf_data_aux(&data, 96, 16, PERF_AUX_FLAG_OVERWRITE);
	perf_data_auxtrace(&data, 64, FRAME_B FRAME_C, 32);
	EXPECT_STORY("gap wrap 48\n0: " FRAME_A " tid 5\n0: " FRAME_B " tid 5\n0: " FRAME_C
		     " tid 5\n");
}

TEST_F(perf, attributes_may_be_of_any_size)
{
	for (u32 i = 0; i < 10; i++) {
		data = (struct perf_data){ .pipe_mode = i % 2, .attr_size = 64 + i / 2 * 72 };
		begin();
		perf_data_trace(&data, "one", 0);
		EXPECT_STORY("0: one tid 5\n");
	}
}

static void compressed_recording(void)
{
	size_t from;

	perf_data_info(&data, CONTEXT_IDS);
	from = data.records.count;
	perf_data_comm(&data, 5, 5, true);
	for (int i = 0; i < 3000; i++)
		perf_data_mmap(&data, 0x10000, "/a");
	perf_data_aux(&data, 0, 3, 0);
	perf_data_compress(&data, from, 100);
	perf_data_auxtrace(&data, 0, "one", 3);
	from = data.records.count;
	perf_data_aux(&data, 3, 3, 0);
	perf_data_compress(&data, from, 100);
	perf_data_auxtrace(&data, 3, "two", 3);
}

TEST_F(perf, compressed_records_are_one_stream)
{
	story.probes[0] = 0x10004;
	compressed_recording();
	EXPECT_STORY("0: one tid 5 /a+4\n0: two tid 5 /a+4\n");
}

TEST_F(perf, a_pipe_is_read_as_a_file_is)
{
	FILE *pipe;
	char path[32];

	data.pipe_mode = true;
	compressed_recording();
	perf_data_words(&data, 66, 8); /* tracing data follows its record */
	vec_append(&data.records, "\0\0\0\0\0\0\0", 8);
	EXPECT_STORY("0: one tid 5\n0: two tid 5\n");
	pipe = popen("cat perf.data", "r");
	snprintf(path, sizeof(path), "/dev/fd/%d", fileno(pipe));
	EXPECT_STREQ("0: one tid 5\n0: two tid 5\n", story_tell(&story, path));
	pclose(pipe);
}

TEST_F(perf, simpleperf_has_long_records_initial_maps_and_compressed_trace)
{
	static const u8 symbols[64 * KIB];
	u8 packed[64];
	size_t from;

	data.simpleperf = true;
	story.probes[0] = 0x10004;
	perf_data_comm(&data, 5, 5, false);
	perf_data_mmap(&data, 0x10000, "/a");
	data.features[134] = data.records;
	data.records = (bytes_t){ 0 };
	perf_data_record(&data, 32769, 1, "12345678", 8, NULL);
	vec_append(&data.records, symbols, sizeof(symbols));
	from = data.records.count;
	perf_data_info(&data, CONTEXT_IDS);
	perf_data_aux(&data, 0, 48, 0);
	perf_data_compress(&data, from, 1000);
	perf_data_auxtrace(&data, 0, packed,
			   ZSTD_compress(packed, sizeof(packed), FRAME_A FRAME_A FRAME_B, 48, 1));
	EXPECT_STORY("0: " FRAME_A FRAME_A FRAME_B " tid 5 /a+4\n");
}

TEST_F(perf, files_without_coresight_trace_say_so)
{
	perf_data_comm(&data, 5, 5, true);
	EXPECT_STORY(
		"error: perf.data: it has no CoreSight trace and no samples: record with `perf record -e cs_etm//`, or for longer\n");
	perf_data_words(&data, INFO, 1, 0, 0);
	EXPECT_STORY(
		"error: perf.data: its hardware trace is not CoreSight's or SPE's: record with -e cs_etm// or -e arm_spe//\n");
	perf_data_words(&data, INFO, 3, 3, ONE_CPU, 0);
	EXPECT_NE(NULL, strstr(told(), "metadata has version 3"));
}

TEST_F(perf, a_recording_in_several_files_is_refused)
{
	perf_data_info(&data, NO_OPTIONS);
	perf_data_save(&data, "dir/data");
	scratch_text("dir/data.0", "records");
	EXPECT_NE(NULL, strstr(story_tell(&story, "dir"), "record without --threads"));
}

TEST_F(perf, a_file_cut_short_gives_what_it_has)
{
	bytes_t file;

	begin();
	perf_data_trace(&data, FRAME_A FRAME_B, 0);
	file = perf_data_finish(&data);
	scratch_write("cut", file.at, file.count - 16);
	EXPECT_STREQ("0: " FRAME_A " tid 5\ngap no-data 16\ngap truncated 0\n",
		     story_tell(&story, "cut"));

	memset(file.at + 48, 0, 8); /* the size, which a killed perf never writes */
	scratch_write("killed", file.at, file.count);
	EXPECT_STREQ("0: " FRAME_A FRAME_B " tid 5\ngap truncated 0\n",
		     story_tell(&story, "killed"));
	vec_free(&file);
}

static bytes_t small_recording(void)
{
	size_t from;

	begin();
	perf_data_build_id(&data, "/b", 0x11);
	perf_data_kernel_mmap(&data, 0xffff0000, 0xffff0000, "[kernel.kallsyms]_text");
	perf_data_mmap(&data, 0x10000, "/a");
	perf_data_words(&data, HW_ID, 0x10);
	perf_data_trace(&data, FRAME_A, 0);
	from = data.records.count;
	perf_data_comm(&data, 5, 5, true);
	perf_data_mmap(&data, 0x10000, "/b");
	perf_data_compress(&data, from, 40);
	perf_data_trace(&data, FRAME_B, 0);
	return perf_data_finish(&data);
}

/* The sanitizers check the rest. */
TEST_F(perf, every_cut_is_reported_and_every_flip_survived)
{
	bytes_t file = small_recording();

	for (size_t at = 1; at < file.count; at++) {
		const char *text;

		scratch_write("bad", file.at, at);
		text = story_tell(&story, "bad");
		ASSERT_TRUE(strstr(text, "gap truncated") || strstr(text, "error: bad"))
		TH_LOG("at %zu: %s", at, text);
		file.at[at] ^= BIT(at * 5 % 8);
		scratch_write("bad", file.at, file.count);
		ASSERT_NE('\0', *story_tell(&story, "bad"))
		TH_LOG("nothing came of a flip at %zu", at);
		file.at[at] ^= BIT(at * 5 % 8);
	}
	vec_free(&file);
}

TEST_HARNESS_MAIN
