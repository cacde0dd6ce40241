// SPDX-License-Identifier: MIT
/* The counts of sampled operations, beyond the sizes of their tables. */
#include "analysis/profile/operation_tally.h"

#include "kselftest_harness.h"

#define COLD 300000

static void add_line(struct cache_lines *lines, u64 address)
{
	struct operation store = { .fields[FIELD_DATA_ADDRESS] = address, .kind = OPERATION_STORE };

	cache_lines_add(lines, &(struct sample){ .pid = 5, .operation = &store },
			(struct code_site){ 0 });
}

TEST(hot_lines_outlast_any_number_of_cold_ones)
{
	struct cache_lines lines = { 0 };
	cache_line_list hottest;

	for (u64 i = 0; i < COLD; i++) {
		add_line(&lines, (i + 2) * CACHE_LINE_SIZE);
		if (i % 100 == 0)
			add_line(&lines, i % CACHE_LINE_SIZE);
		if (i % 100 == 0 && i >= COLD / 2)
			add_line(&lines, CACHE_LINE_SIZE);
	}
	cache_lines_finish(&lines);
	hottest = cache_lines_hottest(&lines, 2);
	EXPECT_LE(lines.all.count, 65536);
	EXPECT_EQ(0, hottest.at[0].address);
	EXPECT_EQ(COLD / 100, hottest.at[0].samples);
	EXPECT_EQ(0, hottest.at[0].missed);
	/* For all that is known, this one had been seen before and forgotten. */
	EXPECT_EQ(CACHE_LINE_SIZE, hottest.at[1].address);
	EXPECT_EQ(COLD / 200, hottest.at[1].stores);
	EXPECT_NE(0, hottest.at[1].missed);
	vec_free(&hottest);
	cache_lines_free(&lines);
}

static void add_sum(void *operations, const struct operation_place *place,
		    const struct operation_counts *counts)
{
	operations_add(operations, (struct code_site){ NULL, min(place->address, 8) }, counts);
}

TEST(the_tally_loses_nothing_as_it_grows_and_empties)
{
	const struct operation load = {
		.fields = { [FIELD_LATENCY] = UINT16_MAX, [FIELD_EVENTS] = BIT(OPERATION_L2_MISS) },
		.present = BIT(FIELD_LATENCY),
		.kind = OPERATION_LOAD,
		.source = SOURCE_DRAM
	};
	struct operations operations = { 0 };
	struct operation_tally *tally = operation_tally_new(add_sum, &operations);
	struct operation_counts hot;
	struct mapping mapping;

	for (u64 i = 0; i < COLD; i++) {
		operation_tally_add(tally, &(struct operation_place){ NULL, &mapping, 4 }, &load);
		operation_tally_add(tally, &(struct operation_place){ NULL, &mapping, 8 + 4 * i },
				    &load);
	}
	operation_tally_flush(tally);
	operations_finish(&operations);
	hot = operations_of_code(&operations, (struct code_site){ NULL, 4 }, 8);
	EXPECT_EQ(2 * COLD, operations.total.samples);
	EXPECT_EQ(COLD, hot.samples);
	EXPECT_EQ(COLD, hot.misses[MISS_L2]);
	EXPECT_EQ(COLD, hot.sources[SOURCE_DRAM]);
	EXPECT_EQ((u64)COLD * UINT16_MAX, hot.latencies[0].cycles);
	EXPECT_EQ(0, hot.latencies[1].samples);
	operation_tally_free(tally);
	operations_free(&operations);
}

TEST_HARNESS_MAIN
