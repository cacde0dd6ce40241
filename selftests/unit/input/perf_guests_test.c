// SPDX-License-Identifier: MIT
/* A KVM host's trace, in which a guest runs other code at the host's own addresses. */
#include "analysis/profile/profile.h"
#include "decode/decode.h"
#include "support/perf_fixture.h"

#define CODE 0x10000
#define KERNEL 0xffff800008000000
#define VCPU 5
#define OTHER 6
#define THREADS_IN_VMID 0x8081

/* The host's program, and the places in it. */
static const char program[] = "loop: b .\n"
			      ".globl _start\n"
			      "_start: svc 0\n"
			      "b .\n"
			      "svc 0\n"
			      "b loop\n";
enum {
	LOOP = 0x400,
	CALL = 0x404,
	AFTER_CALL = 0x408,
	BRANCH_BACK = 0x410
};

static bytes_t trace;
static bool traces_threads;

#define PUT(...) \
	vec_append(&trace, ((const u8[]){ __VA_ARGS__ }), sizeof((const u8[]){ __VA_ARGS__ }))

static void put_address(u8 header, u64 address)
{
	PUT(header, address >> 2 & 127, address >> 9 & 127);
	for (int shift = 16; shift < 64; shift += 8)
		PUT(address >> shift);
}

static void sync_up(void)
{
	PUT(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x80, 0x01, 0);
}

static void go(u8 tid, u8 el, u64 address, int loops)
{
	put_address(0x85, address);
	if (traces_threads)
		PUT(0x70 | el, tid);
	else
		PUT(0x30 | el);
	while (loops--)
		PUT(0xf7);
}

/* From code that is not traced. */
static void resume(u8 tid, u8 el, u64 address, int loops)
{
	PUT(0x04);
	go(tid, el, address, loops);
}

static void take_exception(u64 address)
{
	PUT(0x06, 0x05);
	put_address(0x9d, address);
}

static void end_fragment(void)
{
	perf_data_bytes(&data, trace.at, trace.count, AUX_RAW);
	vec_free(&trace);
}

static void begin(u64 config)
{
	traces_threads = config == THREADS_IN_VMID;
	scratch_build("root/vmm", "-static -Wl,-Ttext=0x10400,-Ttext-segment=0x10000", program);
	perf_data_info(&data, config);
	perf_data_comm(&data, VCPU, OTHER, false);
	perf_data_comm(&data, VCPU, VCPU, false);
	perf_data_mmap(&data, CODE, "/vmm");
	perf_data_start(&data);
	sync_up();
}

static const char *reported(void)
{
	static struct error out;
	struct decode_options options = { 0 };
	struct profile profile = { 0 };
	struct losses losses = { 0 };
	struct input *input;
	char *end = out.text;

	end_fragment();
	perf_data_save(&data, "perf.data");
	input = input_open("perf.data", &story.options, &out);
	if (!input || profile_build(&profile, &losses, input, &options, &out))
		return out.text;
	end += sprintf(end, "%" PRIu64, profile.instructions);
	for (int reason = 0; reason < GAP_REASON_COUNT; reason++)
		if (losses.by_reason[reason].count)
			end += sprintf(end, " %s=%" PRIu64, gap_text(reason)->name,
				       losses.by_reason[reason].count);
	profile_free(&profile);
	losses_free(&losses);
	input_close(input);
	return out.text;
}

/* The host runs 1 + 10 instructions, the first at its entry point. */
static void visit_guest(void)
{
	resume(VCPU, 0, CODE + CALL, 0);
	take_exception(CODE + AFTER_CALL);
	resume(VCPU, 0, CODE + LOOP, 100);
	take_exception(CODE + LOOP);
	go(VCPU, 1, KERNEL + LOOP, 100);
	go(VCPU, 0, CODE + AFTER_CALL, 100);
	take_exception(CODE + AFTER_CALL);
	resume(VCPU, 0, CODE + AFTER_CALL, 10);
}

TEST_F(perf, a_guests_kernel_and_programs_are_a_gap)
{
	begin(THREADS_IN_VMID);
	visit_guest();
	EXPECT_STREQ("11 guest=1", reported());
}

TEST_F(perf, so_too_without_thread_ids_where_the_kernel_was_left_out)
{
	data.exclude_kernel = data.per_thread = true;
	begin(NO_OPTIONS);
	visit_guest();
	EXPECT_STREQ("11 guest=1", reported());
}

TEST_F(perf, a_fragment_may_begin_in_a_guests_program)
{
	begin(THREADS_IN_VMID);
	resume(VCPU, 0, CODE + LOOP, 100);
	resume(OTHER, 0, CODE + LOOP, 3);
	end_fragment();
	sync_up();
	visit_guest();
	EXPECT_STREQ("14 guest=2", reported());
}

TEST_F(perf, so_may_a_round_of_a_long_fragment)
{
	begin(THREADS_IN_VMID);
	resume(VCPU, 1, KERNEL + LOOP, 100);
	for (int i = 0; i < 200; i++) {
		go(VCPU, 0, CODE + AFTER_CALL, 4000);
		sync_up();
	}
	resume(VCPU, 0, CODE + AFTER_CALL, 10);
	EXPECT_STREQ("10 guest=1", reported());
}

TEST_F(perf, an_interrupted_host_goes_on_where_it_was)
{
	begin(THREADS_IN_VMID);
	resume(VCPU, 1, KERNEL + LOOP, 100);
	resume(VCPU, 0, CODE + BRANCH_BACK, 3);
	take_exception(CODE + LOOP);
	resume(VCPU, 0, CODE + LOOP, 5);
	EXPECT_STREQ("8 guest=1", reported());
}

TEST_F(perf, a_kernel_at_el1_is_no_guest)
{
	begin(NO_OPTIONS);
	resume(VCPU, 1, KERNEL + LOOP, 100);
	resume(VCPU, 0, CODE + LOOP, 10);
	EXPECT_STREQ("10 no-image=1", reported());
}

TEST_F(perf, nor_is_a_context_in_which_nothing_is_traced)
{
	data.exclude_kernel = true;
	begin(NO_OPTIONS);
	resume(VCPU, 0, CODE + CALL, 0);
	take_exception(CODE + AFTER_CALL);
	go(VCPU, 1, KERNEL + LOOP, 0);
	resume(VCPU, 0, CODE + LOOP, 10);
	EXPECT_STREQ("11", reported());
}

TEST_F(perf, running_on_into_code_that_is_missing_contradicts_nothing)
{
	begin(NO_OPTIONS);
	perf_data_mmap(&data, CODE + AFTER_CALL, "/absent");
	resume(VCPU, 0, CODE + LOOP, 10);
	resume(VCPU, 0, CODE + CALL, 1);
	EXPECT_STREQ("10 no-image=1", reported());
}

TEST_HARNESS_MAIN
