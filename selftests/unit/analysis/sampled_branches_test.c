// SPDX-License-Identifier: MIT
/* The oddities of each kind of hardware's branch records, and what is counted from them. */
#include "analysis/profile/profile.h"
#include "support/perf_fixture.h"

#define CODE 0x10000
#define KERNEL 0xffff800000001000
#define TID 5
#define AT(offset) (CODE + 0x400 + (offset))

#define HW_INDEX BIT(17)
#define MISPREDICTED 1
#define CYCLES(count) ((count) << 4)
#define IRQ (12 << 20)
#define WRONG_PATH BIT(24)
#define NOT_TAKEN BIT(33)

#define STACK(...) perf_data_sample_words(&data, FIRST_ID, AT(0), __VA_ARGS__)
#define LOOP AT(0x14), AT(0), 0

static const char program[] = ".globl _start\n"
			      "_start: nop\n"
			      "cbz x0, 1f\n" /* 4 */
			      "svc 0\n"
			      "nop\n"
			      "1: nop\n"   /* 10 */
			      "b _start\n" /* 14 */
			      "nop\n"
			      "ret\n"; /* 1c */

static void begin(u64 branch_type)
{
	scratch_build("root/p", "-static -Wl,-Ttext=0x10400,-Ttext-segment=0x10000", program);
	data.events[data.event_count++] =
		(struct perf_event_attr){ .sample_period = 1,
					  .sample_type = PERF_SAMPLE_BRANCH_STACK,
					  .branch_sample_type = branch_type };
	perf_data_arm64(&data);
	perf_data_comm(&data, TID, TID, true);
	perf_data_mmap(&data, CODE, "/p");
}

static void ignore(const char *text)
{
}

/* Ranges as START-END*EXECUTED/TAKEN, edges as FROM>TO*COUNT, and then what was dropped. */
static const char *counted(void)
{
	static struct error out;
	struct profile profile = { .branches.wanted = true };
	const struct branch_summary *summary = &profile.branches.summary;
	struct losses losses = { 0 };
	struct input *input;

	story.options.notice = ignore;
	perf_data_save(&data, "perf.data");
	input = input_open("perf.data", &story.options, &out);
	if (!input || profile_build(&profile, &losses, input, &(struct decode_options){ 0 }, &out))
		return out.text;
	out.text[0] = '\0';
	vec_for_each(range, &profile.ranges)
		error_append(&out, "%x-%x*%d/%d ", (u8)range->start, (u8)range->end,
			     (int)range->executed, (int)range->taken);
	vec_for_each(edge, &profile.edges) {
		error_append(&out, "%x>%x*%d", (u8)edge->from, (u8)edge->to, (int)edge->count);
		if (edge->outcomes.mispredicted || edge->outcomes.timed)
			error_append(&out, "(%dm,%dc)", (int)edge->outcomes.mispredicted,
				     (int)edge->outcomes.cycles);
		error_append(&out, " ");
	}
	error_append(&out, "impossible=%d,%d no-code=%d%s", (int)summary->impossible,
		     (int)losses.by_reason[GAP_IMPOSSIBLE_BRANCH].count, (int)summary->no_code,
		     losses.by_reason[GAP_DAMAGED].count ? " damaged" : "");
	profile_free(&profile);
	losses_free(&losses);
	input_close(input);
	return out.text;
}

TEST_F(perf, the_oldest_record_has_no_range_and_so_no_cycles)
{
	begin(PERF_SAMPLE_BRANCH_ANY | HW_INDEX);
	STACK(3, 31, AT(0x14), AT(0), CYCLES(2), AT(4), AT(0x10), MISPREDICTED | CYCLES(9),
	      AT(0x14), AT(0), CYCLES(100));
	/* The kernel writes no index where it has no stack. */
	STACK(0);
	EXPECT_STREQ("0-8*1/1 10-18*1/1 4>10*1(1m,9c) 14>0*2(0m,2c) impossible=0,0 no-code=0",
		     counted());
}

TEST_F(perf, what_the_code_contradicts_is_dropped)
{
	begin(PERF_SAMPLE_BRANCH_ANY);
	STACK(1, AT(0x10), AT(0), 0);			  /* no branch */
	STACK(1, AT(0x14), AT(4), 0);			  /* another target */
	STACK(1, AT(0x14), AT(0x18), NOT_TAKEN);	  /* not conditional */
	STACK(2, AT(0x1c), AT(0), 0, LOOP);		  /* across a jump */
	STACK(2, AT(4), AT(0x10), 0, AT(4), AT(0x10), 0); /* backwards, as Skylake repeats one */
	STACK(2, LOOP, AT(0x1c), AT(2), 0);		  /* from inside an instruction */
	EXPECT_STREQ("4>10*2 14>0*2 1c>0*1 1c>2*1 impossible=6,6 no-code=0", counted());
}

TEST_F(perf, the_kernel_may_be_recorded_hidden_or_left_out)
{
	begin(PERF_SAMPLE_BRANCH_ANY);
	STACK(2, LOOP, LOOP);
	STACK(3, LOOP, KERNEL, AT(0xc), 0, LOOP);
	STACK(4, LOOP, 0, AT(0xc), 0, AT(8), 0, 0, LOOP);
	EXPECT_STREQ("0-c*1/1 0-18*1/1 c-18*2/2 14>0*6 impossible=0,0 no-code=0", counted());
}

TEST_F(perf, an_interrupt_comes_before_its_instruction)
{
	begin(PERF_SAMPLE_BRANCH_ANY);
	STACK(2, AT(4), KERNEL, 0, LOOP);
	STACK(2, AT(0x10), AT(0x18), IRQ, LOOP);
	EXPECT_STREQ("0-4*1/0 0-10*1/0 14>0*2 impossible=0,0 no-code=0", counted());
}

TEST_F(perf, empty_and_speculative_records_are_no_branches)
{
	begin(PERF_SAMPLE_BRANCH_ANY);
	STACK(4, LOOP, AT(0x1c), AT(0), WRONG_PATH, LOOP, 0, 0, 0);
	STACK(3, LOOP, 0, 0, 0, LOOP);
	EXPECT_STREQ("0-18*1/1 14>0*4 impossible=0,0 no-code=0", counted());
}

TEST_F(perf, filtered_stacks_have_no_ranges)
{
	begin(PERF_SAMPLE_BRANCH_ANY_RETURN);
	STACK(2, AT(0x1c), AT(0), 0, AT(0x1c), AT(0), 0);
	EXPECT_STREQ("1c-20*2/2 1c>0*2 impossible=0,0 no-code=0", counted());
}

TEST_F(perf, a_branch_from_unknown_code_still_enters_ours)
{
	begin(PERF_SAMPLE_BRANCH_ANY);
	STACK(3, LOOP, 0x9000ff, AT(0), 0, 0x900000, 0x9000f0, 0);
	STACK(UINT64_MAX, LOOP);
	EXPECT_STREQ("0-18*1/1 14>0*1 ff>0*1 impossible=0,0 no-code=2 damaged", counted());
}

TEST_HARNESS_MAIN
