// SPDX-License-Identifier: MIT
#include "analysis/profile/operations.h"

static void add_counts(struct operation_counts *sum, const struct operation_counts *more)
{
	sum->samples += more->samples;
	sum->retired += more->retired;
	for (int i = 0; i < OPERATION_KIND_COUNT; i++)
		sum->kinds[i] += more->kinds[i];
	for (int i = 0; i < LATENCY_COUNT; i++) {
		sum->latencies[i].cycles += more->latencies[i].cycles;
		sum->latencies[i].samples += more->latencies[i].samples;
	}
	for (int i = 0; i < MISS_KIND_COUNT; i++)
		sum->misses[i] += more->misses[i];
	for (int i = 0; i < DATA_SOURCE_COUNT; i++)
		sum->sources[i] += more->sources[i];
}

void operations_add(struct operations *operations, struct code_site site,
		    const struct operation_counts *counts)
{
	if (!operations->sites.entries.count)
		operations->sites = TABLE(struct operation_site, site);
	add_counts(&((struct operation_site *)table_get(&operations->sites, &site))->counts,
		   counts);
}

static int site_order(const void *left, const void *right)
{
	const struct site_index *a = left, *b = right;

	return code_site_order(&a->site, &b->site);
}

void operations_finish(struct operations *operations)
{
	const struct operation_site *site;

	table_for_each(site, &operations->sites) {
		add_counts(&operations->total, &site->counts);
		vec_push(&operations->sorted, (struct site_index){ site->site, &site->counts });
	}
	vec_sort(&operations->sorted, site_order);
	cache_lines_finish(&operations->lines);
}

struct operation_counts operations_of_code(const struct operations *operations,
					   struct code_site start, u64 end)
{
	const typeof(operations->sorted) *sites = &operations->sorted;
	const struct code_site after = { start.image, end };
	size_t i = vec_partition(sites, site, code_site_order(&site->site, &start) < 0);
	struct operation_counts sum = { 0 };

	for (; i < sites->count && code_site_order(&sites->at[i].site, &after) < 0; i++)
		add_counts(&sum, sites->at[i].counts);
	return sum;
}

void operations_free(struct operations *operations)
{
	table_clear(&operations->sites);
	vec_free(&operations->sorted);
	cache_lines_free(&operations->lines);
}
