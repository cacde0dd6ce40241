/* SPDX-License-Identifier: MIT */
/*
 * Sorts records by time. perf drains one CPU's ring after another, so the file is in order only
 * within each ring.
 */
#ifndef INPUT_PERF_ORDER_H
#define INPUT_PERF_ORDER_H

#include "input/perf/records.h"

struct perf_order {
	struct perf_records records;
	bool ended;
	VEC(struct queued *) heap;
	size_t bytes; /* that it holds */
	u64 time, count;
};

void perf_order_open(struct perf_order *order, const struct perf_file *file,
		     struct perf_section section);
/* Returns 1 with the earliest record, which is valid until it is dropped; 0 at the end; or -1. */
int perf_order_peek(struct perf_order *order, const struct perf_record **record, struct error *err);
void perf_order_drop(struct perf_order *order);
void perf_order_close(struct perf_order *order);

#endif
