// SPDX-License-Identifier: MIT
/* Which event a perf.data's samples belong to, and what their callers are. */
#include "analysis/profile/profile.h"
#include "decode/decode.h"
#include "support/perf_fixture.h"

#define CODE 0x10000
#define KERNEL 0xffff800000001000
#define TID 5
#define USER_DEFERRED ((u64)-640)
#define ABI_64 2
#define ABI_SIMD 4
#define BRANCH_COUNTERS BIT(19)
#define CALL CODE + 1, CODE, 0 /* a branch record */

enum {
	CALLCHAIN_DEFERRED = 22,
	TRACING_DATA = 66,
	SIMPLEPERF_EVENT_ID = 32774,
	FEATURE_ARCH = 6,
	FEATURE_GROUP_DESC = 17,
	FEATURE_META_INFO = 129,
};

static const struct perf_event_attr cycles = { .type = PERF_TYPE_HARDWARE, .sample_period = 1 };
static const struct perf_event_attr faults = { .type = PERF_TYPE_SOFTWARE,
					       .config = PERF_COUNT_SW_PAGE_FAULTS,
					       .sample_period = 1 };
static char said[4096];

static void add_event(struct perf_event_attr attr, u64 sample_type)
{
	attr.sample_type = sample_type;
	data.events[data.event_count++] = attr;
}

#define SAMPLE(...) perf_data_sample_words(&data, __VA_ARGS__)

static void hear(const char *text)
{
	snprintf(said, sizeof(said), "%s", text);
}

/* Each event as NAME=SAMPLES/PERIOD. Then @event's chains, from the sample outwards; and gaps. */
static const char *reported(const char *event)
{
	static char text[4096];
	static struct error err;
	struct profile profile = { .samples = { .wanted = event, .keep_chains = true } };
	struct decode_options options = { 0 };
	struct losses losses = { 0 };
	struct input *input;
	char *end = text;

	story.options.notice = hear;
	perf_data_save(&data, "perf.data");
	input = input_open("perf.data", &story.options, &err);
	if (!input || profile_build(&profile, &losses, input, &options, &err))
		return err.text;
	vec_for_each(each, &profile.samples.events)
		end += sprintf(end, "%s=%" PRIu64 "/%" PRIu64 " ", each->name, each->total.count,
			       each->total.period);
	vec_for_each(leaf, &profile.samples.frames) {
		if (!profile.samples.has_chains || !(*leaf)->self.count)
			continue;
		for (const struct sample_frame *frame = *leaf; frame; frame = frame->caller)
			end += sprintf(end, "%s%" PRIx64 "%s", frame->address >= KERNEL ? "k" : "",
				       frame->address & 0xfff, frame->caller ? "<" : " ");
	}
	if (losses.by_reason[GAP_CHAIN_CUT].count)
		end += sprintf(end, "cut=%" PRIu64 " ", losses.by_reason[GAP_CHAIN_CUT].samples);
	sprintf(end, "%s", losses.by_reason[GAP_DAMAGED].count ? "damaged" : "");
	profile_free(&profile);
	losses_free(&losses);
	input_close(input);
	return text;
}

static void add_group(bool inherit)
{
	struct perf_event_attr leader = cycles;

	leader.inherit = inherit;
	leader.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED;
	add_event(leader, PERF_SAMPLE_READ);
	add_event(faults, PERF_SAMPLE_READ);
	data.tid = TID;
	SAMPLE(FIRST_ID, CODE, 2, 0, 100, FIRST_ID, 0, FIRST_ID + 1);
	SAMPLE(FIRST_ID, CODE, 2, 0, 250, FIRST_ID, 3, FIRST_ID + 1);
	SAMPLE(FIRST_ID, CODE, 2, 0, 300, FIRST_ID, 3, FIRST_ID + 1);
	data.tid = TID + 1;
	SAMPLE(FIRST_ID, CODE, 2, 0, 400, FIRST_ID, 7, FIRST_ID + 1);
}

TEST_F(perf, a_groups_members_have_what_they_counted_between_samples)
{
	add_group(false);
	EXPECT_STREQ("cycles=4/400 page-faults=2/7 ", reported(NULL));
	add_group(true);
	EXPECT_STREQ("cycles=4/700 page-faults=2/10 ", reported(NULL));
}

TEST_F(perf, a_single_count_has_its_times_before_its_id)
{
	struct perf_event_attr attr = cycles;

	attr.read_format = PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_RUNNING;
	add_event(attr, PERF_SAMPLE_READ);
	SAMPLE(FIRST_ID, CODE, 10, 999, FIRST_ID);
	SAMPLE(FIRST_ID, CODE, 30, 999, FIRST_ID);
	EXPECT_STREQ("cycles=2/30 ", reported(NULL));
}

TEST_F(perf, merged_files_may_give_one_id_to_different_events)
{
	add_event(cycles, 0);
	add_event(faults, 0);
	SAMPLE(FIRST_ID, CODE, 0);
	perf_data_words(&data, SIMPLEPERF_EVENT_ID, 2, 1, FIRST_ID, 1, 500);
	data.time = 0;
	SAMPLE(FIRST_ID, CODE, 0);
	SAMPLE(500, CODE, 0);
	EXPECT_STREQ("cycles=1/1 page-faults=2/2 ", reported(NULL));
}

TEST_F(perf, a_sample_of_no_known_event_is_no_other_events)
{
	add_event(cycles, 0);
	add_event(faults, 0);
	SAMPLE(FIRST_ID, CODE, 0);
	SAMPLE(500, CODE, 0);
	EXPECT_STREQ("cycles=1/1 damaged", reported(NULL));
}

TEST_F(perf, simpleperf_keeps_tracing_data_in_its_record_and_names_its_events)
{
	static const char info[] = "event_type_info\0cpu-cycles,0,0\nsched:sched_switch,2,47";

	add_event(cycles, 0);
	add_event((struct perf_event_attr){ .type = PERF_TYPE_TRACEPOINT, .config = 47 }, 0);
	vec_append(&data.features[FEATURE_META_INFO], info, sizeof(info));
	perf_data_words(&data, TRACING_DATA, 20, 0, 0);
	SAMPLE(FIRST_ID + 1, CODE, 0);
	/* perf's is followed by the data. */
	perf_data_words(&data, TRACING_DATA, 8);
	vec_append(&data.records, "tracing", 8);
	SAMPLE(FIRST_ID, CODE, 0);
	EXPECT_STREQ("cycles=1/1 sched:sched_switch=1/1 ", reported(NULL));
}

TEST_F(perf, deferred_frames_join_the_samples_of_their_thread_and_cookie)
{
	add_event(cycles, PERF_SAMPLE_CALLCHAIN);
	data.tid = TID;
	SAMPLE(FIRST_ID, KERNEL, 5, PERF_CONTEXT_KERNEL, KERNEL, KERNEL + 9, USER_DEFERRED, 1);
	data.tid = TID + 1;
	SAMPLE(FIRST_ID, KERNEL + 1, 4, PERF_CONTEXT_KERNEL, KERNEL + 1, USER_DEFERRED, 1);
	data.tid = TID;
	perf_data_words(&data, CALLCHAIN_DEFERRED, 1, 2, CODE + 0x10, CODE + 0x21);
	SAMPLE(FIRST_ID, KERNEL + 2, 4, PERF_CONTEXT_KERNEL, KERNEL + 2, USER_DEFERRED, 1);
	/* This one's record is lost. */
	SAMPLE(FIRST_ID, KERNEL + 3, 4, PERF_CONTEXT_KERNEL, KERNEL + 3, USER_DEFERRED, 2);
	SAMPLE(FIRST_ID, CODE + 4, 2, USER_DEFERRED, 3);
	perf_data_words(&data, CALLCHAIN_DEFERRED, 3, 2, CODE + 4, CODE + 0x31);
	EXPECT_STREQ("cycles=5/5 k0<k8<10<20 k2<10<20 k3 4<30 k1 ", reported(NULL));
}

TEST_F(perf, stacks_that_cannot_be_unwound_give_no_totals)
{
	static const char arch[] = "\x08\0\0\0ppc64le";
	struct perf_event_attr dwarf = cycles;

	dwarf.exclude_callchain_user = true;
	add_event(dwarf, PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER);
	vec_append(&data.features[FEATURE_ARCH], arch, sizeof(arch));
	SAMPLE(FIRST_ID, KERNEL, 3, PERF_CONTEXT_KERNEL, KERNEL, KERNEL + 9, 0);
	EXPECT_STREQ("cycles=1/1 ", reported(NULL));
	EXPECT_NE(NULL, strstr(said, "copies of the stack (dwarf), and only those of arm64"));

	/* As simpleperf leaves them once it has unwound the stacks. */
	add_event(dwarf, PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER);
	SAMPLE(FIRST_ID, CODE, 3, PERF_CONTEXT_USER, CODE, CODE + 9, 0);
	EXPECT_STREQ("cycles=1/1 0<8 ", reported(NULL));
}

TEST_F(perf, simpleperfs_callers_are_already_inside_their_calls)
{
	add_event(cycles, PERF_SAMPLE_CALLCHAIN);
	vec_append(&data.features[FEATURE_META_INFO], "key\0value", sizeof("key\0value"));
	SAMPLE(FIRST_ID, CODE, 3, PERF_CONTEXT_USER, CODE, CODE + 8);
	EXPECT_STREQ("cycles=1/1 0<8 ", reported(NULL));
}

TEST_F(perf, recorded_calls_replace_the_users_frame_pointers)
{
	struct perf_event_attr lbr = cycles;

	lbr.branch_sample_type = PERF_SAMPLE_BRANCH_CALL_STACK;
	add_event(lbr, PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK);
	SAMPLE(FIRST_ID, CODE, 3, PERF_CONTEXT_USER, CODE, CODE + 9, 2, CODE + 0x20, CODE, 0,
	       CODE + 0x30, CODE, 0);
	SAMPLE(FIRST_ID, KERNEL, 6, PERF_CONTEXT_KERNEL, KERNEL, KERNEL + 9, PERF_CONTEXT_USER,
	       CODE + 4, CODE + 9, 1, CODE + 0x20, CODE, 0);
	/* A thread of the kernel's, with the records of the last process. */
	SAMPLE(FIRST_ID, KERNEL + 1, 2, PERF_CONTEXT_KERNEL, KERNEL + 1, 1, CODE + 0x20, CODE, 0);
	SAMPLE(FIRST_ID, CODE + 1, 2, PERF_CONTEXT_USER, CODE + 1, 2, CODE + 0x20, CODE, 0);
	EXPECT_STREQ("cycles=4/4 0<20<30 k0<k8<4<20 k1 1 damaged", reported(NULL));
}

TEST_F(perf, an_unwound_stack_ends_where_its_copy_or_its_rules_do)
{
	static const char program[] = ".globl _start\n"
				      "_start: .cfi_startproc\n" /* 400 */
				      ".cfi_undefined 30\n"
				      "bl framed\n"
				      ".cfi_endproc\n"
				      "framed: .cfi_startproc\n" /* 404 */
				      "str x30, [sp, -16]!\n"
				      ".cfi_def_cfa_offset 16\n"
				      ".cfi_offset 30, -16\n"
				      "bl leaf\n"
				      ".cfi_endproc\n"
				      "leaf: .cfi_startproc\n" /* 40c */
				      "nop\n"
				      "ret\n"
				      ".cfi_endproc\n"
				      "nop\n"; /* 414, with no rule */
	const u64 start = CODE + 0x400, leaf = start + 12, sp = 0x7000;
	struct perf_event_attr attr = cycles;

	scratch_build("root/p", "-static -Wl,-Ttext=0x10400,-Ttext-segment=0x10000", program);
	attr.exclude_callchain_user = true;
	attr.sample_regs_user = BIT(29) | BIT(30) | BIT(31) | BIT(32);
	add_event(attr, PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
	perf_data_arm64(&data);
	perf_data_comm(&data, TID, TID, true);
	perf_data_mmap(&data, CODE, "/p");
	SAMPLE(FIRST_ID, leaf, 0, ABI_64, 0, leaf, sp, leaf, 16, start + 4, 0, 16);
	/* With a vector register, and in the kernel. */
	SAMPLE(FIRST_ID, KERNEL, 2, PERF_CONTEXT_KERNEL, KERNEL, ABI_64 | ABI_SIMD, 0, leaf, sp,
	       leaf, 1, 2, 0, 0, 7, 7, 8, start + 4, 8);
	SAMPLE(FIRST_ID, leaf + 8, 0, ABI_64, sp, 0, sp, leaf + 8, 16, 0, start + 4, 16);
	SAMPLE(FIRST_ID, leaf + 4, 0, ABI_64, 0, leaf, sp, leaf + 4, 8, start + 4, 4);
	/* It returns to itself. */
	SAMPLE(FIRST_ID, leaf, 0, ABI_64, 0, leaf + 4, sp, leaf, 8, 0, 8);
	EXPECT_STREQ("cycles=5/5 40c<40b<403 k0<40c<40b<403 414<403 410<40b 40c<40f cut=2 ",
		     reported(NULL));
}

TEST_F(perf, a_frame_may_be_as_large_as_a_vector_in_a_file_that_lost_its_architecture)
{
	static const char program[] =
		".globl _start\n"
		"_start: .cfi_startproc\n"
		".cfi_undefined 30\n"
		"bl vectors\n"
		".cfi_endproc\n"
		"vectors: .cfi_startproc\n"
		/* The frame ends at SP + VG * 8, after the return address. */
		".cfi_escape 0x0f, 8, 0x8f, 0, 0x92, 46, 0, 0x38, 0x1e, 0x22\n"
		".cfi_offset 30, -8\n"
		"nop\n"
		".cfi_endproc\n";
	const u64 vectors = CODE + 0x404;
	struct perf_event_attr attr = cycles;

	scratch_build("root/p", "-static -Wl,-Ttext=0x10400,-Ttext-segment=0x10000", program);
	attr.exclude_callchain_user = true;
	attr.sample_regs_user = BIT(31) | BIT(32) | BIT(46);
	add_event(attr, PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
	perf_data_comm(&data, TID, TID, true);
	perf_data_mmap(&data, CODE, "/p");
	SAMPLE(FIRST_ID, vectors, 0, ABI_64, 0x7000, vectors, 2, 16, 0, vectors, 16);
	EXPECT_STREQ("cycles=1/1 404<403 ", reported(NULL));
}

TEST_F(perf, a_chain_that_fills_its_room_is_a_gap)
{
	struct perf_event_attr limited = cycles, lbr = cycles;

	limited.sample_max_stack = 3;
	add_event(limited, PERF_SAMPLE_CALLCHAIN);
	perf_data_comm(&data, TID, TID, true);
	perf_data_mmap(&data, CODE, "/p");
	SAMPLE(FIRST_ID, CODE, 4, PERF_CONTEXT_USER, CODE, CODE + 2, 7);
	SAMPLE(FIRST_ID, CODE, 3, PERF_CONTEXT_USER, CODE, CODE + 2);
	SAMPLE(FIRST_ID, CODE, 4, PERF_CONTEXT_USER, CODE, CODE + 2, CODE + 3);
	EXPECT_STREQ("cycles=3/3 0<1<6 0<1 0<1<2 cut=1 ", reported(NULL));

	lbr.branch_sample_type = PERF_SAMPLE_BRANCH_CALL_STACK;
	add_event(lbr, PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK);
	SAMPLE(FIRST_ID, CODE, 2, PERF_CONTEXT_USER, CODE, 1, CALL);
	SAMPLE(FIRST_ID, CODE, 2, PERF_CONTEXT_USER, CODE, 8, CALL, CALL, CALL, CALL, CALL, CALL,
	       CALL, CALL);
	EXPECT_STREQ("cycles=2/2 0<1 0<1<1<1<1<1<1<1<1 cut=1 ", reported(NULL));
}

static void add_deep_sample(size_t frames)
{
	u64 chain[2000] = { frames + 1, PERF_CONTEXT_USER };

	for (size_t i = 0; i < frames; i++)
		chain[2 + i] = CODE + 1;
	perf_data_sample(&data, FIRST_ID, CODE, chain, (2 + frames) * sizeof(u64));
}

/* The report of a chain at the default limit, and one with @frames. */
static const char *reported_beside(size_t frames)
{
	add_event(cycles, PERF_SAMPLE_CALLCHAIN);
	perf_data_comm(&data, TID, TID, true);
	perf_data_mmap(&data, CODE, "/p");
	add_deep_sample(PERF_MAX_STACK_DEPTH);
	add_deep_sample(frames);
	return reported(NULL);
}

TEST_F(perf, a_deeper_chain_shows_that_the_limit_was_raised)
{
	EXPECT_STREQ("cut=1 ", strstr(reported_beside(100), "cut") ?: "");
	EXPECT_STREQ("", strstr(reported_beside(200), "cut") ?: "");
	/* The reader's own limit cuts this one. */
	EXPECT_STREQ("cut=1 ", strstr(reported_beside(1500), "cut") ?: "");
}

TEST_F(perf, one_members_branch_counters_are_in_all_the_groups_samples)
{
	static const u32 groups[] = { 1, 4, 'g', 0, 2 };
	const u64 start = CODE + 0x400;
	struct perf_event_attr leader = cycles, member = faults;
	const u64 type = PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_USER |
			 PERF_SAMPLE_STACK_USER;

	scratch_build("root/p", "-static -Wl,-Ttext=0x10400,-Ttext-segment=0x10000",
		      ".globl _start\n_start: .cfi_startproc\n.cfi_undefined 30\nbl leaf\n"
		      ".cfi_endproc\nleaf: .cfi_startproc\nret\n.cfi_endproc\n");
	leader.exclude_callchain_user = true;
	leader.sample_regs_user = BIT(30) | BIT(31) | BIT(32);
	member.branch_sample_type = BRANCH_COUNTERS;
	add_event(leader, type);
	add_event(member, type);
	vec_append(&data.features[FEATURE_GROUP_DESC], (const u8 *)groups, sizeof(groups));
	perf_data_arm64(&data);
	perf_data_comm(&data, TID, TID, true);
	perf_data_mmap(&data, CODE, "/p");
	SAMPLE(FIRST_ID, start + 4, 0, 1, CALL, 0, ABI_64, start + 4, 0x7000, start + 4, 8, 0, 8);
	EXPECT_STREQ("cycles=1/1 404<403 ", reported(NULL));
}

TEST_F(perf, the_link_register_is_the_caller_where_the_unwind_table_says_so)
{
	static const char program[] = ".globl _start\n"
				      "_start: .cfi_startproc\n" /* 400 */
				      "stp x29, x30, [sp, -16]!\n"
				      ".cfi_offset 30, -8\n"
				      "bl leaf\n"
				      "b .\n"
				      ".cfi_endproc\n"
				      "leaf: .cfi_startproc\n" /* 40c */
				      "ret\n"
				      ".cfi_endproc\n";
	const u64 start = CODE + 0x400, leaf = start + 12, link = start + 8, outer = CODE + 0x800;
	struct perf_event_attr attr = cycles;

	scratch_build("root/p", "-static -Wl,-Ttext=0x10400,-Ttext-segment=0x10000", program);
	attr.sample_regs_user = BIT(29) | BIT(30);
	add_event(attr, PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW | PERF_SAMPLE_REGS_USER);
	perf_data_arm64(&data);
	perf_data_comm(&data, TID, TID, true);
	perf_data_mmap(&data, CODE, "/p");
	SAMPLE(FIRST_ID, leaf, 3, PERF_CONTEXT_USER, leaf, outer, 12, 0, ABI_64, 0, link | BIT(50));
	SAMPLE(FIRST_ID, KERNEL, 5, PERF_CONTEXT_KERNEL, KERNEL, PERF_CONTEXT_USER, leaf, outer, 4,
	       ABI_64, 0, link);
	/* After the call, the register still points into the function itself. */
	SAMPLE(FIRST_ID, link, 3, PERF_CONTEXT_USER, link, outer, 4, ABI_64, 0, link);
	EXPECT_STREQ("cycles=3/3 40c<407<7ff k0<40c<407<7ff 408<7ff ", reported(NULL));
}

TEST_F(perf, powerpc_loses_the_caller_that_the_unwind_table_rules_out)
{
	static const char program[] = ".abiversion 2\n"
				      ".globl _start\n"
				      "_start: .cfi_startproc\n"
				      "mflr 0\n" /* 400 */
				      ".cfi_register 65, 0\n"
				      "stdu 1, -32(1)\n" /* 404 */
				      ".cfi_def_cfa_offset 32\n"
				      "std 0, 48(1)\n" /* 408 */
				      ".cfi_offset 65, 16\n"
				      "nop\n" /* 40c */
				      ".cfi_endproc\n"
				      "nop\n"; /* 410, with no rule */
	const u64 start = CODE + 0x400, link = CODE + 0x701, slot = CODE + 0x801,
		  outer = CODE + 0x901;

	scratch_assemble(
		"root/p",
		"powerpc64-linux-gnu-as -a64 -mlittle -o code.o code.s && powerpc64-linux-gnu-ld "
		"-m elf64lppc -Ttext=0x10400 -Ttext-segment=0x10000 code.o",
		program);
	add_event(cycles, PERF_SAMPLE_CALLCHAIN);
	perf_data_comm(&data, TID, TID, true);
	perf_data_mmap(&data, CODE, "/p");
	for (u64 pc = start; pc <= start + 16; pc += 4)
		SAMPLE(FIRST_ID, pc, 5, PERF_CONTEXT_USER, pc, link, slot, outer);
	SAMPLE(FIRST_ID, KERNEL, 7, PERF_CONTEXT_KERNEL, KERNEL, PERF_CONTEXT_USER, start + 8, link,
	       0, outer);
	EXPECT_STREQ("cycles=6/6 400<700<800<900 404<700<800<900 408<700<900 40c<800<900 "
		     "410<700<800<900 k0<408<700<900 ",
		     reported(NULL));
}

TEST_HARNESS_MAIN
