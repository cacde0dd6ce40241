// SPDX-License-Identifier: MIT
#include "base/sort.h"

#define DIGIT_BITS 11

struct keyed {
	u64 key;
	const u8 *item;
};

static void sort_by_digit(struct keyed *to, const struct keyed *from, size_t count,
			  unsigned int shift)
{
	size_t places[BIT(DIGIT_BITS)] = { 0 }, next = 0;

	for (size_t i = 0; i < count; i++)
		places[(from[i].key >> shift) % ARRAY_SIZE(places)]++;
	for (size_t digit = 0; digit < ARRAY_SIZE(places); digit++) {
		next += places[digit];
		places[digit] = next - places[digit];
	}
	for (size_t i = 0; i < count; i++)
		to[places[(from[i].key >> shift) % ARRAY_SIZE(places)]++] = from[i];
}

void *sort_by_key(const void *items, size_t count, size_t size, size_t key_offset,
		  int (*order)(const void *, const void *))
{
	struct keyed *both __free(memory) = xrealloc(NULL, 2 * count, sizeof(*both));
	struct keyed *keys = both, *spare = both + count;
	u8 *sorted = xrealloc(NULL, count, size);
	u64 varying = 0;

	for (size_t i = 0; i < count; i++) {
		keys[i].item = (const u8 *)items + i * size;
		memcpy(&keys[i].key, keys[i].item + key_offset, sizeof(u64));
		varying |= keys[i].key ^ keys[0].key;
	}
	while (varying) {
		unsigned int shift = __builtin_ctzll(varying);

		sort_by_digit(spare, keys, count, shift);
		swap(keys, spare);
		varying &= ~((BIT(DIGIT_BITS) - 1) << shift);
	}
	for (size_t first = 0, end; first < count; first = end) {
		for (end = first; end < count && keys[end].key == keys[first].key; end++)
			memcpy(sorted + end * size, keys[end].item, size);
		if (end - first > 1)
			qsort(sorted + first * size, end - first, size, order);
	}
	return sorted;
}
