// SPDX-License-Identifier: MIT
/* SPE records that perf cannot vouch for: damaged ones, and rare packets. */
#include "protocol/spe/parser.h"
#include "support/spe_records.h"

#include "kselftest_harness.h"

/* Each record's address and latency, and before it the bytes that were skipped. */
static const char *parsed(const u8 *data, size_t size)
{
	static char text[256];
	struct spe_parser parser = { data, data + size, .end_offset = size };
	struct operation operation;
	char *end = stpcpy(text, "");

	for (bool more = true; more; parser.skipped = 0) {
		more = spe_next(&parser, &operation);
		if (!more)
			spe_drop_rest(&parser);
		if (parser.skipped)
			end += sprintf(end, "-%" PRIu64 " ", parser.skipped);
		if (more)
			end += sprintf(end, "%" PRIx64 ":%" PRIu64 " ", operation.fields[FIELD_PC],
				       operation.fields[FIELD_LATENCY]);
	}
	return text;
}

#define EXPECT_PARSED(text, wanted) EXPECT_STREQ(wanted, parsed(BYTES(text)))

TEST(rare_packets_are_understood)
{
	EXPECT_PARSED("\0\0" SPE_PC("\x04") "\0\x20\x98\x07\x01" SPE_END "\0", "10004:263 ");
	EXPECT_PARSED(SPE_PC("\x04") "\x23\x98\x07\x01\x67\xb0\xb0\xb0\xb0" SPE_END, "10004:0 ");
	/* An alignment packet at offset 9 skips to 16. */
	EXPECT_PARSED(SPE_PC("\x04") "\x22\0?????\x98\x05\0" SPE_END, "10004:5 ");
	EXPECT_PARSED("\xb0\x10\0\0\0\0\x80\xff\xc0" SPE_END, "ffff800000000010:0 ");
}

TEST(damage_costs_only_its_own_record)
{
	EXPECT_PARSED(SPE_PC("\x04") "\xee" SPE_LOAD SPE_END SPE_RECORD("\x08", "\1"),
		      "-15 10008:0 ");
	EXPECT_PARSED(SPE_PC("\x04") SPE_LOAD SPE_RECORD("\x08", "\1"), "-13 10008:0 ");
	EXPECT_PARSED(SPE_LOAD SPE_END SPE_RECORD("\x08", "\1"), "-5 10008:0 ");
	EXPECT_PARSED(SPE_RECORD("\x08", "\1") SPE_PC("\x04") "\x98\1", "10008:0 -11 ");
}

TEST(a_payload_is_not_taken_for_a_record)
{
	EXPECT_PARSED("\xee\xb2\xb0\x04\0\0\0\0\0\0\0" SPE_END SPE_RECORD("\x08", "\1"),
		      "-12 10008:0 ");
}

TEST(a_record_has_a_limit)
{
	u8 data[SPE_RECORD_MAX + 1] = SPE_PC("\x04");

	data[SPE_RECORD_MAX] = 1;
	EXPECT_STREQ("-2049 ", parsed(data, sizeof(data)));
	data[SPE_RECORD_MAX - 1] = 1;
	EXPECT_STREQ("10004:0 ", parsed(data, SPE_RECORD_MAX));
}

TEST_HARNESS_MAIN
