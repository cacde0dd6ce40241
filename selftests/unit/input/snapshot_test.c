// SPDX-License-Identifier: MIT
/* Snapshot directories and raw dumps. */
#include "support/story.h"

#include "kselftest_harness.h"

#define REGS "TRCCONFIGR=1\nTRCIDR0=0x28000ea1\nTRCIDR1=0x4100f403\nTRCIDR2=0x488\nTRCIDR8=0\n"
#define CORE(name, type) "[device]\nname=" name "\nclass=core\ntype=" type "\n"
#define UNIT(name, type) "[device]\nname=" name "\nclass=trace_source\ntype=" type "\n[regs]\n"
#define PLAIN_STORY                                                                  \
	"etm0: etmv4, buffer 0, id 10, cpu 0\netm1: etmv4, buffer 0, id 12, cpu 1\n" \
	"0: frames code.bin+2\n"

static struct story story;

FIXTURE(snapshot){};

FIXTURE_SETUP(snapshot)
{
	scratch_enter();
	scratch_text("s/snapshot.ini",
		     "[snapshot]\nversion=1.0\n[trace]\nmetadata=trace.ini\n"
		     "[device_list]\nd0=cpu0.ini\nd1=cpu1.ini\nd2=etm0.ini\nd3=etm1.ini\n");
	scratch_text("s/trace.ini", "[trace_buffers]\nbuffers=b0\n"
				    "[b0]\nname=ETB\nfile=trace.bin\nformat=coresight\n"
				    "[source_buffers]\netm0=ETB\netm1=ETB\n"
				    "[core_trace_sources]\ncpu0=etm0\ncpu1=etm1\n");
	scratch_text("s/cpu0.ini",
		     CORE("cpu0", "Cortex-A53") "[dump]\nfile=code.bin\naddress=0x1000\n");
	scratch_text("s/cpu1.ini", CORE("cpu1", "Cortex-A53"));
	scratch_text("s/etm0.ini", UNIT("etm0", "ETM4") "TRCTRACEIDR=0x10\n" REGS);
	scratch_text("s/etm1.ini", UNIT("etm1", "ETM4.2") "TRCTRACEIDR=0x12\n" REGS);
	scratch_text("s/code.bin", "0123456789abcdef");
	scratch_text("s/trace.bin", "frames");
	story.probes[0] = 0x1002;
}

FIXTURE_TEARDOWN(snapshot)
{
	scratch_leave();
}

TEST_F(snapshot, a_core_sees_the_dumps_of_its_neighbours)
{
	story.sources = true;
	EXPECT_STREQ(PLAIN_STORY, story_tell(&story, "s"));
	EXPECT_STREQ(PLAIN_STORY, story_tell(&story, "s/snapshot.ini"));
}

TEST_F(snapshot, equal_dumps_are_one_space)
{
	struct input_item first, second;
	struct input *input;
	struct error err;

	scratch_text("s/cpu1.ini",
		     CORE("cpu1", "x") "[dump1]\nfile=code.bin\naddress=4096\nlength=16\n");
	input = input_open("s", &story.options, &err);
	ASSERT_EQ(1, input_next(input, &first, &err));
	ASSERT_EQ(1, input_next(input, &second, &err));
	EXPECT_NE(NULL, first.source.memory[0][0]);
	EXPECT_EQ(first.source.memory[0][0], second.source.memory[SECURITY_REALM][2]);
	input_close(input);
}

TEST_F(snapshot, files_may_be_saved_by_any_editor)
{
	static const char utf16[] =
		"\xff\xfe[\0d\0e\0v\0i\0c\0e\0]\0\r\0\n\0n\0a\0m\0e\0=\0c\0p\0u\0"
		"1\0\n\0c\0l\0a\0s\0s\0=\0c\0o\0r\0e\0";
	char *text = xasprintf(
		"\xef\xbb\xbf; %300s\r\n[ Device ]\r\n  NAME = \"etm1\" # second\r\n\tType=etm4\r\n"
		"[REGS]\r\n# comment\r\ntrctraceidr(id:0x10,size:32) = 0X%0300x ; ID\r\n" REGS,
		"comment", 0x12);

	story.sources = true;
	scratch_write("s/cpu1.ini", utf16, sizeof(utf16) - 1);
	remove("s/etm1.ini");
	scratch_text("s/ETM1.INI", text);
	scratch_text("s/Sub/Trace.BIN", "frames");
	scratch_text("s/trace.ini",
		     "[TRACE_BUFFERS]\rBuffers = B0 ,\r[b0]\rname=etb\rfile=sub\\trace.bin\r"
		     "[core_trace_sources]\rCPU0=ETM0\rCPU1=ETM1");
	EXPECT_STREQ(PLAIN_STORY, story_tell(&story, "s"));
	free(text);
}

TEST_F(snapshot, buffers_come_in_turn_or_by_name)
{
	scratch_text("s/more.bin", "more");
	scratch_text("s/trace.ini",
		     "[trace_buffers]\nbuffers=b0,b1\n[timestamp]\nfrequency=25000000\n"
		     "[b0]\nname=ETB\nfile=trace.bin, more.bin\nformat=dstream_coresight\n"
		     "[b1]\nname=TRBE\nfile=more.bin\nformat=source_data\n"
		     "[source_buffers]\netm0(stream:0)=ETB\netm1=TRBE\n"
		     "[core_trace_sources]\ncpu0=etm0\ncpu0=etm1\n");
	story.probes[0] = 0;
	EXPECT_STREQ("0: frames dstream\n0+ more dstream\n1: more unformatted\n",
		     story_tell(&story, "s"));
	EXPECT_EQ(40, (u64)story.clock.mult >> story.clock.shift);
	story.sources = true;
	story.options.buffer = "trbe";
	EXPECT_STREQ("etm1: etmv4, buffer 0, id 12, cpu 0\n0: more unformatted\n",
		     story_tell(&story, "s"));
	story.options.buffer = "ETR";
	EXPECT_STREQ("error: s: no buffer is named ETR: the snapshot has ETB, TRBE\n",
		     story_tell(&story, "s"));
}

TEST_F(snapshot, dumps_have_an_offset_a_length_and_a_space)
{
	scratch_text(
		"s/cpu1.ini",
		CORE("cpu1",
		     "x") "[dump]\nfile=code.bin\naddress=0x1000\noffset=8\nlength=4\nspace=EL2\n"
			  "[dump]\nfile=code.bin\naddress=0x1000\noffset=1\nspace=N\n"
			  "[dump]\nfile=gone.bin\naddress=0x1000\nlength=0x100\n");
	story = (struct story){ .probes = { 0x1000, 0x1004, 0x1080 },
				.security = SECURITY_NON_SECURE,
				.el = 2 };
	EXPECT_STREQ(
		"notice: cannot open s/gone.bin: No such file or directory; its code cannot be decoded\n"
		"0: frames code.bin+8 code.bin+5 gone.bin?\n",
		story_tell(&story, "s"));
	story.security = SECURITY_SECURE;
	EXPECT_NE(NULL, strstr(story_tell(&story, "s"), "frames code.bin+0 code.bin+4 gone.bin?"));
}

TEST_F(snapshot, a_value_that_is_passed_over_is_named)
{
	scratch_text("s/cpu0.ini",
		     CORE("cpu0", "x") "[dump]\nfile=code.bin\naddress=0x1000\nspace=EL2.\n");
	scratch_text("s/trace.ini", "[trace_buffers]\nbuffers=b0\n[b0]\nfile=trace.bin\n"
				    "[core_trace_sources]\ncpu0=etm0\ncpu1=etm1\n"
				    "[timestamp]\nfrequency=25 MHz\n");
	EXPECT_STREQ(
		"notice: trace.ini: frequency \"25 MHz\" is not a number of hertz, so times are in ticks\n"
		"notice: space \"EL2.\" is not a known one such as EL1N, EL2, N or S, so its dump is used in every space\n"
		"0: frames code.bin+2\n",
		story_tell(&story, "s"));
}

TEST_F(snapshot, the_profile_follows_from_any_core_name)
{
	static const struct {
		const char *type;
		enum core_profile profile;
	} cores[] = {
		{ "Cortex-M55", PROFILE_M }, { "cortex-m0+", PROFILE_M },
		{ "ARMv8.1-M", PROFILE_M },  { "ARMv8-M.Main", PROFILE_M },
		{ "ARMv7M", PROFILE_M },     { "Cortex-R52", PROFILE_R },
		{ "ARMv8-R", PROFILE_R },    { "Neoverse-V2", PROFILE_A },
		{ "ARMv8-A", PROFILE_A },    { "Apple-M1", PROFILE_A },
		{ "ARM-AA64", PROFILE_A },   { "ARM-AA64-R", PROFILE_R },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cores); i++) {
		char *text = xasprintf(CORE("cpu1", "%s"), cores[i].type);

		scratch_text("s/cpu1.ini", text);
		story_tell(&story, "s");
		EXPECT_EQ(cores[i].profile, story.last_source.profile)
		TH_LOG("%s", cores[i].type);
		free(text);
	}
}

TEST_F(snapshot, software_trace_is_a_source)
{
	scratch_text("s/etm1.ini", UNIT("etm1", "STM") "STMTCSR(0x3A0)=0x00A00007\n");
	story_tell(&story, "s");
	EXPECT_EQ(PROTOCOL_STM, story.last_source.protocol);
	EXPECT_EQ(0x20, story.last_source.trace_id);
}

TEST_F(snapshot, faults_name_their_file)
{
	scratch_text("s/etm1.ini", UNIT("etm1", "ETM4") "TRCIDR0=ea1\n");
	EXPECT_STREQ("error: s: etm1.ini: TRCIDR0 is \"ea1\": give a decimal or 0x number\n",
		     story_tell(&story, "s"));
	remove("s/trace.bin");
	EXPECT_STREQ("error: s: buffer ETB: cannot open s/trace.bin: No such file or directory\n",
		     story_tell(&story, "s"));
	scratch_text("s/trace.ini", "[trace_buffers]\r\n\r\nbuffers\r\n");
	EXPECT_STREQ("error: s: trace.ini: line 3 is neither [SECTION] nor KEY=VALUE\n",
		     story_tell(&story, "s"));
	scratch_write("s/trace.ini", "[\0b\0]\0", 6);
	EXPECT_STREQ("error: s: trace.ini has a zero byte, so it is not text: save it as UTF-8\n",
		     story_tell(&story, "s"));
	scratch_write("s/trace.ini", "\xff\xfe[\0b", 5);
	EXPECT_STREQ("error: s: cannot read s/trace.ini as UTF-16: save it as UTF-8\n",
		     story_tell(&story, "s"));
}

static const char *told_raw(const char *reg, const char *image)
{
	story.options.regs = (typeof(story.options.regs)){ &reg, !!reg, 0 };
	story.options.images = (typeof(story.options.images)){ &image, !!image, 0 };
	return story_tell(&story, "s/trace.bin");
}

/* What follows the notice of assumed registers. */
static const char *told_raw_image(const char *image)
{
	const char *text = told_raw(NULL, image);

	return strncmp(text, "notice", strlen("notice")) ? text : strchr(text, '\n') + 1;
}

TEST_F(snapshot, a_raw_dump_says_what_it_assumes)
{
	story.sources = true;
	story.options.protocol = "etmv4";
	story.options.framing = "none";
	EXPECT_STREQ(
		"notice: etmv4: assuming a common core's TRCCONFIGR=0xc1 TRCIDR0=0x28000ea1 TRCIDR1=0x4100f403 TRCIDR2=0x488 TRCIDR8=0x0\n"
		"etmv4: etmv4, buffer 0, id 14, cpu -1\n0: frames unformatted s/code.bin+2\n",
		told_raw("trctraceidr=0x14", "s/code.bin@0x1000"));
	told_raw("TRCIDR8=0x20", NULL);
	EXPECT_EQ(0, story.last_source.trace_id);
	EXPECT_EQ(0x20, story.last_source.regs[TRCIDR8]);
	EXPECT_NE(NULL,
		  strstr(told_raw("ETMCR=0", NULL), "the registers of etmv4 are TRCTRACEIDR"));
	EXPECT_NE(NULL, strstr(told_raw("TRCIDR0", NULL), "give NAME=VALUE"));
}

TEST_F(snapshot, a_raw_dumps_elf_files_go_by_their_segments)
{
	static const char code[] = ".globl _start\n_start: ret\n";

	scratch_build("fixed", "-static -Wl,-Ttext=0x80001000", code);
	scratch_build("p@e", "-pie -Wl,-Ttext=0x1000", code);
	story = (struct story){ .options.protocol = "ete",
				.probes = { 0x80001000 },
				.words = true };
	EXPECT_STREQ("0: frames d65f03c0\n", told_raw_image("fixed"));
	EXPECT_STREQ("0: frames d65f03c0\n", told_raw_image("p@e@0x80000000"));
	EXPECT_NE(NULL, strstr(told_raw_image("p@e"), "give its load address as p@e@ADDRESS"));
	EXPECT_NE(NULL,
		  strstr(told_raw_image("s/code.bin"), "is not an ELF file: give its address"));
}

TEST_HARNESS_MAIN
