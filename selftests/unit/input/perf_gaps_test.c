// SPDX-License-Identifier: MIT
/* The gaps that only a recording with build IDs can have. */
#include "analysis/profile/profile.h"
#include "decode/decode.h"
#include "support/encoder.h"
#include "support/perf_fixture.h"

#define ADDRESS 0x10004
#define TID 5

/* One atom in build 11... of /p. */
static void record(void)
{
	struct dice dice = dice_of(0);
	struct encoder trace = { .dice = &dice };

	encode_sync(&trace);
	encode_context(&trace, ADDRESS, &(struct pe_context){ TID, .aarch64 = true });
	encode_atom(&trace, true);
	encode_commit(&trace, 0);
	perf_data_info(&data, CONTEXT_IDS);
	perf_data_comm(&data, TID, TID, true);
	perf_data_mmap(&data, ADDRESS & ~0xfff, "/p");
	perf_data_bytes(&data, trace.bytes.at, trace.bytes.count, AUX_RAW);
	perf_data_build_id(&data, "/p", 0x11);
	perf_data_save(&data, "perf.data");
	vec_free(&trace.bytes);
}

static void expect_only_gap(struct __test_metadata *_metadata, enum gap_reason reason)
{
	struct decode_options options = { 0 };
	struct profile profile = { 0 };
	struct losses losses = { 0 };
	const struct loss_place *place;
	struct input *input;
	struct error err;

	record();
	input = input_open("perf.data", &story.options, &err);
	ASSERT_NE(NULL, input);
	ASSERT_EQ(0, profile_build(&profile, &losses, input, &options, &err));
	EXPECT_EQ(0, profile.instructions);
	EXPECT_EQ(1, losses.count);
	EXPECT_EQ(1, losses.by_reason[reason].count);
	table_for_each(place, &losses.by_reason[reason].places) {
		EXPECT_STREQ("/p", place->image->name);
		EXPECT_EQ(ADDRESS, place->lowest);
	}
	profile_free(&profile);
	losses_free(&losses);
	input_close(input);
}

TEST_F(perf, an_absent_file_is_named)
{
	expect_only_gap(_metadata, GAP_NO_IMAGE);
}

TEST_F(perf, another_build_is_not_decoded)
{
	scratch_build("root/p", "-static -Wl,--build-id=0x2222222222222222222222222222222222222222",
		      ".globl _start\n_start: ret\n");
	expect_only_gap(_metadata, GAP_BUILD_ID_MISMATCH);
}

TEST_HARNESS_MAIN
