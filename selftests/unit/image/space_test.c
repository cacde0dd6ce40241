// SPDX-License-Identifier: MIT
/* Address spaces, against an array with an entry for each address. */
#include "image/space.h"
#include "support/dice.h"

#include "kselftest_harness.h"

#define ADDRESSES 256
#define MAPPINGS 300

TEST(every_space_keeps_what_was_last_mapped_at_each_address)
{
	static u64 numbers[MAPPINGS + 1][ADDRESSES];
	const struct space *spaces[MAPPINGS + 1] = { NULL };
	struct dice dice = dice_of(1);
	struct arena arena = { 0 };

	for (u64 i = 1; i <= MAPPINGS; i++) {
		u64 start = dice_roll(&dice, ADDRESSES);
		u64 end = start + dice_roll(&dice, dice_one_in(&dice, 20) ? 100 : 6);

		spaces[i] = space_map(&arena, spaces[i - 1], &(struct mapping){ start, end, i });
		for (u64 at = 0; at < ADDRESSES; at++)
			numbers[i][at] = at >= start && at < end ? i : numbers[i - 1][at];
	}
	for (u64 i = 0; i <= MAPPINGS; i++) {
		for (u64 at = 0; at < ADDRESSES; at++) {
			const struct mapping *found = space_find(spaces[i], at, NULL);

			ASSERT_EQ(numbers[i][at], found ? found->offset : 0);
		}
	}
	arena_free(&arena);
}

TEST(moved_spaces_keep_their_mappings_and_still_share_memory)
{
	const struct space *spaces[MAPPINGS + 1] = { NULL };
	struct arena old = { 0 }, new = { 0 };

	for (u64 i = 1; i <= MAPPINGS; i++)
		spaces[i] = space_map(&old, spaces[i - 1], &(struct mapping){ i, i + 2, i });
	for (u64 i = 0; i <= MAPPINGS; i++)
		spaces[i] = space_move(&new, spaces[i]);
	EXPECT_LT(new.size, 2 * old.size);
	arena_free(&old);
	for (u64 i = 1; i <= MAPPINGS; i++) {
		for (u64 at = 1; at <= i + 1; at++)
			ASSERT_EQ(min(at, i), space_find(spaces[i], at, NULL)->offset);
		ASSERT_EQ(NULL, space_find(spaces[i], i + 2, NULL));
	}
	arena_free(&new);
}

TEST_HARNESS_MAIN
