// SPDX-License-Identifier: MIT
#include "analysis/profile/cache_lines.h"

#include "base/merge.h"

#define SLOT_BITS 17
#define SLOT_COUNT (1 << SLOT_BITS)
#define LINES_MAX (SLOT_COUNT / 2)

static u32 hash_of(const struct cache_line *line)
{
	u64 hash = mix(line->address ^ (u64)line->pid << 40 ^ mix(line->site.offset, 32), 64);

	return mix(hash ^ hash >> 32, 32);
}

/* A slot has the upper bits of the line's hash, so that a search seldom reads another line. */
static u32 slot_value(u32 hash, size_t index)
{
	return hash - hash % SLOT_COUNT + index + 1;
}

/* struct table cannot remove entries, and this is asked for most samples. */
static u32 *slot_of(const struct cache_lines *lines, const struct cache_line *key, u32 hash)
{
	for (size_t i = hash % SLOT_COUNT;; i = (i + 1) % SLOT_COUNT) {
		u32 *slot = &lines->slots[i];
		const struct cache_line *line;

		if (!*slot)
			return slot;
		if ((*slot ^ hash) >= SLOT_COUNT)
			continue;
		line = &lines->all.at[*slot % SLOT_COUNT - 1];
		if (line->address == key->address && line->pid == key->pid &&
		    !code_site_order(&line->site, &key->site))
			return slot;
	}
}

static size_t count_above(const struct cache_lines *lines, u64 bound)
{
	size_t count = 0;

	vec_for_each(line, &lines->all)
		count += line->samples + line->missed > bound;
	return count;
}

/* This is Manku and Motwani's lossy counting, with a bound that rises only as it must. */
static void forget_coldest(struct cache_lines *lines)
{
	size_t kept = 0;

	for (u64 step = 1; count_above(lines, lines->missed) > LINES_MAX / 2; step *= 2)
		lines->missed += step;
	memset(lines->slots, 0, SLOT_COUNT * sizeof(*lines->slots));
	vec_for_each(line, &lines->all) {
		if (line->samples + line->missed <= lines->missed)
			continue;
		lines->all.at[kept] = *line;
		*slot_of(lines, line, hash_of(line)) = slot_value(hash_of(line), kept);
		kept++;
	}
	lines->all.count = kept;
}

static void add_up(struct cache_line *sum, const struct cache_line *more)
{
	sum->samples += more->samples;
	sum->stores += more->stores;
	sum->l1_misses += more->l1_misses;
	sum->latency += more->latency;
	sum->timed += more->timed;
	sum->shared |= more->shared || more->tid != sum->tid;
	if (more->slowest_latency > sum->slowest_latency) {
		sum->slowest_latency = more->slowest_latency;
		sum->slowest = more->slowest;
	}
}

void cache_lines_add(struct cache_lines *lines, const struct sample *sample, struct code_site site)
{
	const struct operation *operation = sample->operation;
	u64 address = operation->fields[FIELD_DATA_ADDRESS];
	struct cache_line line = {
		.address = address - address % CACHE_LINE_SIZE,
		.pid = address & BIT(63) ? KERNEL_PID : sample->pid,
		.site = lines->by_site ? site : (struct code_site){ 0 },
		.samples = 1,
		.stores = operation->kind == OPERATION_STORE,
		.l1_misses = operation_saw(operation, OPERATION_L1_MISS),
		.latency = operation->fields[FIELD_LATENCY],
		.timed = operation_has(operation, FIELD_LATENCY),
		.slowest = site,
		.slowest_latency = operation->fields[FIELD_LATENCY],
		.tid = sample->tid,
	};
	u32 hash = hash_of(&line), *slot;

	lines->slots = lines->slots ?: xcalloc(SLOT_COUNT, sizeof(*lines->slots));
	slot = slot_of(lines, &line, hash);
	if (*slot) {
		add_up(&lines->all.at[*slot % SLOT_COUNT - 1], &line);
		return;
	}
	if (lines->all.count == LINES_MAX) {
		forget_coldest(lines);
		slot = slot_of(lines, &line, hash);
	}
	line.missed = lines->missed;
	*slot = slot_value(hash, lines->all.count);
	vec_push(&lines->all, line);
}

static int site_order(const void *left, const void *right)
{
	const struct cache_line *a = left, *b = right;

	return code_site_order(&a->site, &b->site);
}

static int address_order(const void *left, const void *right)
{
	const struct cache_line *a = left, *b = right;

	return compare(a->pid, b->pid) ?: compare(a->address, b->address);
}

static int hottest_first(const void *left, const void *right)
{
	const struct cache_line *a = left, *b = right;

	return compare(b->samples, a->samples) ?: address_order(a, b);
}

void cache_lines_finish(struct cache_lines *lines)
{
	vec_sort(&lines->all, lines->by_site ? site_order : hottest_first);
}

cache_line_list cache_lines_hottest(const struct cache_lines *lines, size_t most)
{
	cache_line_list list = { 0 };

	for (size_t i = 0; i < min(most, lines->all.count); i++)
		vec_push(&list, lines->all.at[i]);
	return list;
}

cache_line_list cache_lines_of_code(const struct cache_lines *lines, struct code_site start,
				    u64 end, size_t most)
{
	const struct code_site after = { start.image, end };
	size_t i = vec_partition(&lines->all, line, code_site_order(&line->site, &start) < 0);
	cache_line_list list = { 0 };

	for (; i < lines->all.count && code_site_order(&lines->all.at[i].site, &after) < 0; i++)
		vec_push(&list, lines->all.at[i]);
	vec_merge(&list, address_order, add_up);
	/* Any of these instructions may have had the same line, and lost it. */
	vec_for_each(line, &list)
		line->missed = lines->missed;
	vec_sort(&list, hottest_first);
	list.count = min(list.count, most);
	return list;
}

void cache_lines_free(struct cache_lines *lines)
{
	vec_free(&lines->all);
	free(lines->slots);
}
