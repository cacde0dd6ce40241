// SPDX-License-Identifier: MIT
#include "base/types.h"

#include "kselftest_harness.h"

TEST(min_max_and_compare_evaluate_each_argument_once)
{
	int a = 1, b = 5;

	EXPECT_EQ(1, min(a++, b++));
	EXPECT_EQ(6, max(a++, min(b++, 9)));
	EXPECT_EQ(-1, compare(a++, b++));
	EXPECT_EQ(4, a);
	EXPECT_EQ(8, b);
}

TEST_HARNESS_MAIN
