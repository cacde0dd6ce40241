// SPDX-License-Identifier: MIT
/* Samples in a perf.data that no healthy perf writes, or writes only by chance. */
#include "analysis/profile/functions.h"
#include "decode/decode.h"
#include "perf/sample.h"
#include "support/perf_fixture.h"

#define CODE 0x10000
#define KERNEL 0xffff800000001000
#define TID 5

static void add_sample(u64 time, u64 address)
{
	const u64 body[] = { 0, address, TID | (u64)TID << 32, time, 0 };

	perf_data_record(&data, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, body, sizeof(body),
			 NULL);
}

/* Each image with its samples, and then each kind of gap. */
static const char *reported(void)
{
	static struct error out;
	struct decode_options options = { 0 };
	struct profile profile = { 0 };
	struct losses losses = { 0 };
	struct functions functions;
	struct input *input;
	char *end = out.text;

	perf_data_save(&data, "perf.data");
	input = input_open("perf.data", &story.options, &out);
	if (!input || profile_build(&profile, &losses, input, &options, &out))
		return out.text;
	functions_from_profile(&functions, &profile);
	vec_for_each(function, &functions.list)
		end += sprintf(end, "%s=%" PRIu64 " ", function->binary->image->name,
			       function->samples.count);
	for (int reason = 0; reason < GAP_REASON_COUNT; reason++)
		if (losses.by_reason[reason].count)
			end += sprintf(end, "%s=%" PRIu64 " ", gap_text(reason)->name,
				       losses.by_reason[reason].samples);
	functions_free(&functions);
	profile_free(&profile);
	losses_free(&losses);
	input_close(input);
	return out.text;
}

TEST_F(perf, a_sample_sees_the_code_of_its_time_wherever_it_is_filed)
{
	data.time = 100;
	perf_data_comm(&data, TID, TID, true);
	perf_data_mmap(&data, CODE, "/a");
	add_sample(2000, CODE);
	data.time = 1000;
	perf_data_comm(&data, TID, TID, true);
	perf_data_mmap(&data, CODE, "/b");
	for (int i = 0; i < 3; i++)
		add_sample(500, CODE + i);
	add_sample(10, CODE);
	add_sample(2000, 2 * CODE);
	EXPECT_STREQ("/a=3 [unknown]=2 /b=1 ", reported());
}

TEST_F(perf, a_sample_does_not_see_the_mappings_of_earlier_trace)
{
	perf_data_info(&data, 0);
	perf_data_comm(&data, TID, TID, true);
	perf_data_mmap(&data, CODE, "/a");
	perf_data_start(&data);
	perf_data_mmap(&data, CODE, "/b");
	perf_data_trace(&data, "t", 0);
	perf_data_comm(&data, TID, TID, false);
	add_sample(data.time, CODE);
	EXPECT_EQ(0, strncmp("/b=1 ", reported(), strlen("/b=1 "))) TH_LOG("%s", reported());
}

TEST_F(perf, a_loss_that_is_told_twice_counts_once)
{
	add_sample(1, CODE);
	perf_data_words(&data, PERF_RECORD_LOST, 0, 7);
	perf_data_words(&data, PERF_RECORD_LOST_SAMPLES, 9);
	EXPECT_STREQ("[unknown]=1 samples-lost=9 ", reported());
}

TEST_F(perf, a_short_sample_is_damage)
{
	const struct perf_event_header empty = { PERF_RECORD_SAMPLE, 0, sizeof(empty) };

	add_sample(1, CODE);
	vec_append(&data.records, (const u8 *)&empty, sizeof(empty));
	EXPECT_STREQ("[unknown]=1 damaged=0 ", reported());
}

TEST_F(perf, samples_in_code_that_is_not_to_be_had_are_a_gap)
{
	scratch_build("root/rebuilt", "-static -Wl,--build-id=sha1",
		      ".globl _start\n_start: ret\n");
	perf_data_arm64(&data);
	perf_data_comm(&data, TID, TID, true);
	perf_data_mmap(&data, CODE, "/rebuilt");
	perf_data_mmap(&data, 2 * CODE, "/absent");
	perf_data_build_id(&data, "/rebuilt", 0x11);
	for (int i = 0; i < 5; i++)
		add_sample(100, (i < 3 ? CODE : 2 * CODE) + i);
	EXPECT_STREQ("/rebuilt=3 /absent=2 no-image=2 build-id-mismatch=3 ", reported());
}

TEST_F(perf, an_old_perf_maps_the_kernel_from_zero)
{
	const u64 map[] = { UINT32_MAX, 0, KERNEL + CODE, KERNEL };
	const u64 sample[] = { 0, KERNEL + 4, TID | (u64)TID << 32, 100, 0 };

	perf_data_arm64(&data);
	perf_data_record(&data, PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL, map, sizeof(map),
			 "[kernel.kallsyms]_stext");
	perf_data_record(&data, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL, sample, sizeof(sample),
			 NULL);
	EXPECT_STREQ("[kernel.kallsyms]=1 no-image=1 ", reported());
}

TEST(a_chain_follows_a_groups_counts_and_must_fit)
{
	const struct perf_event_attr attr = {
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN,
		.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED,
		.sample_period = 11,
	};
	/* clang-format off */
	u64 body[] = { KERNEL, 2, 0, 1, 1, 2, 2,
		       6, PERF_CONTEXT_KERNEL, KERNEL, KERNEL + 8, PERF_CONTEXT_USER, CODE, CODE + 8 };
	/* clang-format on */
	u64 callers[PERF_CALLERS_MAX];
	struct perf_sample sample;

	ASSERT_TRUE(perf_sample_parse(&attr, (u8 *)body, sizeof(body), &sample));
	EXPECT_EQ(11, sample.period);
	ASSERT_EQ(3, perf_sample_callers(&sample, callers));
	EXPECT_EQ(KERNEL + 8, callers[0]);
	EXPECT_EQ(CODE + 1, callers[1]);
	EXPECT_EQ(CODE + 8, callers[2]);
	for (size_t size = 0; size < sizeof(body); size++)
		EXPECT_FALSE(perf_sample_parse(&attr, (u8 *)body, size, &sample));
	body[1] = UINT64_MAX;
	EXPECT_FALSE(perf_sample_parse(&attr, (u8 *)body, sizeof(body), &sample));
}

TEST(the_cookie_of_a_deferred_chain_is_no_caller)
{
	const u64 chain[] = { PERF_CONTEXT_KERNEL, KERNEL, KERNEL + 8, -640, 0x100000001 };
	const struct perf_sample sample = { .address = KERNEL,
					    .chain = (const u8 *)chain,
					    .chain_length = ARRAY_SIZE(chain) };
	u64 callers[PERF_CALLERS_MAX];

	ASSERT_EQ(1, perf_sample_callers(&sample, callers));
	EXPECT_EQ(KERNEL + 8, callers[0]);
}

TEST_HARNESS_MAIN
