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
	return durations->precision ?
		       UINT64_MAX >> __builtin_clzll(value | 1) >> durations->precision :
		       0;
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

static void add_times(struct durations *durations, u64 value, u64 count)
{
	if (unlikely(!durations->slots))
		rehash(durations, SLOTS_FIRST);
	count_value(durations, value, count);
	while (unlikely(durations->used > DURATIONS_DISTINCT_MAX)) {
		durations->precision =
			durations->precision ? durations->precision - 1 : PRECISION_FIRST;
		rehash(durations, durations->slot_count);
	}
	if (unlikely(4 * durations->used > 3 * durations->slot_count))
		rehash(durations, 2 * (size_t)durations->slot_count);
}

static void widen(struct durations *durations, u64 least, u64 greatest, u64 count)
{
	durations->least = durations->count ? min(durations->least, least) : least;
	durations->greatest = max(durations->greatest, greatest);
	durations->count += count;
}

static void catch_up(struct durations *durations)
{
	if (durations->repeats)
		add_times(durations, durations->latest, durations->repeats);
	durations->repeats = 0;
}

/* A value is stored only when a different one arrives, which gives the prefetch time to finish. */
void durations_add(struct durations *durations, u64 value)
{
	widen(durations, value, value, 1);
	if (value != durations->latest) {
		catch_up(durations);
		durations->latest = value;
		value &= ~dropped_bits(durations, value);
		if (durations->slots)
			__builtin_prefetch(&durations->slots[first_slot(durations, value)]);
	}
	durations->repeats++;
}

static int slot_order(const void *left, const void *right)
{
	const struct duration_slot *a = left, *b = right;

	return compare(a->value, b->value);
}

struct median durations_median(const struct durations *durations)
{
	VEC(struct duration_slot) sorted = { 0 };
	u64 seen = 0, value;

	if (!durations->count)
		return (struct median){ 0 };
	if (durations->slots)
		vec_append(&sorted, durations->slots, durations->slot_count);
	value = durations->latest & ~dropped_bits(durations, durations->latest);
	vec_push(&sorted, (struct duration_slot){ value, durations->repeats });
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
