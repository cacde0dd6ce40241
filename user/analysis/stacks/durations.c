// SPDX-License-Identifier: MIT
#include "analysis/stacks/durations.h"

#include "base/table.h"
#include "base/vec.h"

#define SLOTS_FIRST 4
#define PRECISION_FIRST 16

struct duration_slot {
	u64 value, count;
};

static u64 dropped_bits(const struct durations *durations, u64 value)
{
	return UINT64_MAX >> __builtin_clzll(value | 1) >> durations->precision &
	       -(u64)(durations->precision != 0);
}

static size_t first_slot(const struct durations *durations, u64 value)
{
	return mix(value, 16) & (durations->slot_count - 1);
}

static void count_value(struct durations *durations, u64 value, u64 count)
{
	struct duration_slot *slot;

	value &= ~dropped_bits(durations, value);
	for (size_t i = first_slot(durations, value);; i++) {
		slot = &durations->slots[i & (durations->slot_count - 1)];
		if (slot->value == value || !slot->count)
			break;
	}
	durations->used += !slot->count;
	slot->value = value;
	slot->count += count;
}

static void rehash(struct durations *durations, size_t slot_count)
{
	struct duration_slot *old = durations->slots;
	size_t old_count = durations->slot_count;

	durations->slots = xcalloc(slot_count, sizeof(*old));
	durations->slot_count = slot_count;
	durations->used = 0;
	for (size_t i = 0; old && i < old_count; i++)
		if (old[i].count)
			count_value(durations, old[i].value, old[i].count);
	free(old);
}

static __attribute__((noinline)) void add_rare_value(struct durations *durations, u64 value)
{
	count_value(durations, value, 1);
	while (unlikely(durations->used > DURATIONS_DISTINCT_MAX)) {
		durations->precision =
			durations->precision ? durations->precision - 1 : PRECISION_FIRST;
		rehash(durations, durations->slot_count);
	}
	if (unlikely(2 * durations->used > durations->slot_count))
		rehash(durations, 2 * (size_t)durations->slot_count);
}

void durations_add(void *unused __maybe_unused, void *new_durations, size_t count)
{
	struct new_duration *first = new_durations;

	for (struct new_duration *new = first; new < first + count; new ++) {
		struct durations *durations = new->durations;

		if (unlikely(!durations->count++)) {
			rehash(durations, SLOTS_FIRST);
			durations->least = new->value;
		}
		durations->least = min(durations->least, new->value);
		durations->greatest = max(durations->greatest, new->value);
		new->value &= ~dropped_bits(durations, new->value);
		__builtin_prefetch(&durations->slots[first_slot(durations, new->value)], true);
	}
	for (const struct new_duration *new = first; new < first + count; new ++) {
		struct duration_slot *slot =
			&new->durations->slots[first_slot(new->durations, new->value)];

		if (likely(slot->value == new->value && slot->count))
			slot->count++;
		else
			add_rare_value(new->durations, new->value);
	}
}

static int slot_order(const void *left, const void *right)
{
	const struct duration_slot *a = left, *b = right;

	return compare(a->value, b->value);
}

struct median durations_median(const struct durations *durations)
{
	VEC(struct duration_slot) sorted = { 0 };
	u64 seen = 0, value = 0;

	if (!durations->count)
		return (struct median){ 0 };
	for (size_t i = 0; i < durations->slot_count; i++)
		if (durations->slots[i].count)
			vec_push(&sorted, durations->slots[i]);
	vec_sort(&sorted, slot_order);
	for (size_t i = 0; i < sorted.count && 2 * seen < durations->count; i++) {
		value = sorted.at[i].value;
		seen += sorted.at[i].count;
	}
	vec_free(&sorted);
	return (struct median){ max(value, durations->least),
				min(value | dropped_bits(durations, value), durations->greatest) };
}

void durations_free(struct durations *durations)
{
	free(durations->slots);
	*durations = (struct durations){ 0 };
}
