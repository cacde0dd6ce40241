// SPDX-License-Identifier: MIT
#include "analysis/profile/operation_tally.h"

/* The table grows in these steps. At its largest, it is emptied when it fills. */
#define BITS_MIN 9
#define BITS_STEP 3
#define BITS_MAX 18
/* How many operations wait while their entries are fetched. */
#define QUEUE_LENGTH 16

/* The byte counters of an entry. None exceeds the first. */
enum {
	COUNT_SAMPLES,
	COUNT_RETIRED,
	COUNT_KINDS,
	COUNT_TIMED = COUNT_KINDS + OPERATION_KIND_COUNT,
	COUNT_MISSES = COUNT_TIMED + LATENCY_COUNT,
	COUNT_SOURCES = COUNT_MISSES + MISS_KIND_COUNT,
	COUNTS = COUNT_SOURCES + DATA_SOURCE_COUNT
};

struct tally_entry {
	struct operation_place place; /* it has no mapping if the entry is free */
	u32 cycles[LATENCY_COUNT];
	u8 counts[COUNTS];
};

_Static_assert(sizeof(struct tally_entry) <= CACHE_LINE_SIZE, "an entry takes one fetch");

struct queued_operation {
	struct operation_place place;
	u32 hash, events;
	u16 cycles[LATENCY_COUNT], present;
	u8 kind, source;
};

struct operation_tally {
	operation_sum_fn *take;
	void *context;
	struct tally_entry *entries;
	unsigned int bits; /* of an index into @entries */
	size_t used, queued, counted;
	struct queued_operation queue[QUEUE_LENGTH];
};

static void resize(struct operation_tally *tally, unsigned int bits)
{
	if (tally->entries)
		huge_free(tally->entries, sizeof(*tally->entries) << tally->bits);
	tally->entries = bits ? huge_alloc(sizeof(*tally->entries) << bits) : NULL;
	tally->bits = bits;
}

struct operation_tally *operation_tally_new(operation_sum_fn *take, void *context)
{
	struct operation_tally *tally = xnew(struct operation_tally);

	tally->take = take;
	tally->context = context;
	resize(tally, BITS_MIN);
	return tally;
}

static void pass_on(const struct operation_tally *tally, struct tally_entry *entry)
{
	const u8 *from = entry->counts;
	struct operation_counts counts;

	counts.samples = from[COUNT_SAMPLES];
	counts.retired = from[COUNT_RETIRED];
	for (int i = 0; i < OPERATION_KIND_COUNT; i++)
		counts.kinds[i] = from[COUNT_KINDS + i];
	for (int i = 0; i < LATENCY_COUNT; i++)
		counts.latencies[i] = (struct latency){ entry->cycles[i], from[COUNT_TIMED + i] };
	for (int i = 0; i < MISS_KIND_COUNT; i++)
		counts.misses[i] = from[COUNT_MISSES + i];
	for (int i = 0; i < DATA_SOURCE_COUNT; i++)
		counts.sources[i] = from[COUNT_SOURCES + i];
	tally->take(tally->context, &entry->place, &counts);
	*entry = (struct tally_entry){ .place = entry->place };
}

static void empty(struct operation_tally *tally)
{
	for (struct tally_entry *entry = tally->entries; tally->used; entry++) {
		if (entry->counts[COUNT_SAMPLES])
			pass_on(tally, entry);
		tally->used -= !!entry->place.mapping;
		entry->place.mapping = NULL;
	}
}

static struct tally_entry *entry_at(const struct operation_tally *tally, size_t hash)
{
	return &tally->entries[hash & (BIT(tally->bits) - 1)];
}

static struct tally_entry *entry_of(struct operation_tally *tally,
				    const struct queued_operation *queued)
{
	const struct operation_place *place = &queued->place;

	for (size_t i = queued->hash;; i++) {
		struct tally_entry *entry = entry_at(tally, i);

		if (entry->place.address == place->address &&
		    entry->place.thread == place->thread && entry->place.mapping == place->mapping)
			return entry;
		if (!entry->place.mapping) {
			entry->place = *place;
			tally->used++;
			return entry;
		}
	}
}

static void count_oldest(struct operation_tally *tally)
{
	const struct queued_operation *queued = &tally->queue[tally->counted++ % QUEUE_LENGTH];
	struct tally_entry *entry = entry_of(tally, queued);
	const u32 events = queued->events;
	u8 *counts = entry->counts;

	counts[COUNT_RETIRED] += events >> OPERATION_RETIRED & 1;
	counts[COUNT_KINDS + queued->kind]++;
	counts[COUNT_MISSES + MISS_L1] += events >> OPERATION_L1_MISS & 1;
	counts[COUNT_MISSES + MISS_L2] += events >> OPERATION_L2_MISS & 1;
	counts[COUNT_MISSES + MISS_LLC] += events >> OPERATION_LLC_MISS & 1;
	counts[COUNT_MISSES + MISS_TLB] += events >> OPERATION_TLB_MISS & 1;
	counts[COUNT_MISSES + MISS_PREDICTION] += events >> OPERATION_MISPREDICTED & 1;
	counts[COUNT_SOURCES + queued->source] += queued->kind == OPERATION_LOAD;
	for (int i = 0; i < LATENCY_COUNT; i++) {
		entry->cycles[i] += queued->cycles[i];
		counts[COUNT_TIMED + i] += queued->present >> (FIELD_LATENCY + i) & 1;
	}
	if (++counts[COUNT_SAMPLES] == UINT8_MAX)
		pass_on(tally, entry);
	if (tally->used < BIT(tally->bits) / 4 * 3)
		return;
	empty(tally);
	if (tally->bits < BITS_MAX)
		resize(tally, tally->bits + BITS_STEP);
}

static u32 hash_of(const struct operation_place *place)
{
	u64 hash = mix((uintptr_t)place->thread ^ (uintptr_t)place->mapping << 16, 64);

	return mix(hash ^ place->address / 4, BITS_MAX);
}

void operation_tally_add(struct operation_tally *tally, const struct operation_place *place,
			 const struct operation *operation)
{
	struct queued_operation *queued;

	if (tally->queued - tally->counted == QUEUE_LENGTH)
		count_oldest(tally);
	queued = &tally->queue[tally->queued++ % QUEUE_LENGTH];
	queued->hash = hash_of(place);
	__builtin_prefetch(entry_at(tally, queued->hash), true);
	queued->place = *place;
	queued->events = operation->fields[FIELD_EVENTS];
	for (int i = 0; i < LATENCY_COUNT; i++)
		queued->cycles[i] = operation->fields[FIELD_LATENCY + i];
	queued->present = operation->present;
	queued->kind = operation->kind;
	queued->source = operation->source;
}

void operation_tally_flush(struct operation_tally *tally)
{
	while (tally->counted < tally->queued)
		count_oldest(tally);
	empty(tally);
}

void operation_tally_free(struct operation_tally *tally)
{
	if (tally)
		resize(tally, 0);
	free(tally);
}
