// SPDX-License-Identifier: MIT
#include "input/perf/order.h"

#include "base/heap.h"

/* perf writes at most 512 KiB from each CPU in a round, unless -m sets another size. */
#define WINDOW_SIZE (48 * MIB)

struct queued {
	u64 time, number;
	struct perf_record record;
	u8 body[];
};

void perf_order_open(struct perf_order *order, const struct perf_file *file,
		     struct perf_section section)
{
	*order = (struct perf_order){ 0 };
	perf_records_open(&order->records, file, section);
}

void perf_order_close(struct perf_order *order)
{
	vec_for_each(queued, &order->heap)
		free(*queued);
	vec_free(&order->heap);
	perf_records_close(&order->records);
}

static bool is_before(const struct queued *a, const struct queued *b)
{
	return a->time != b->time ? a->time < b->time : a->number < b->number;
}

static bool matters(u32 type)
{
	switch (type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_KSYMBOL:
	case PERF_RECORD_LOST:
	case PERF_RECORD_SAMPLE:
	case PERF_RECORD_CALLCHAIN_DEFERRED:
	case PERF_RECORD_AUX:
	case PERF_RECORD_ITRACE_START:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
	case RECORD_AUXTRACE:
		return true;
	default:
		return false;
	}
}

/* A record with no time follows the one before it in the file. */
static void order_add(struct perf_order *order, const struct perf_record *record)
{
	struct queued *queued = xrealloc(NULL, sizeof(*queued) + record->size, 1);

	if (record->time != NO_TIME)
		order->time = record->time;
	*queued = (struct queued){ order->time, order->count++, *record };
	queued->record.body = memcpy(queued->body, record->body, record->size);
	order->bytes += sizeof(*queued) + record->size;
	heap_push(&order->heap, queued, is_before);
}

int perf_order_peek(struct perf_order *order, const struct perf_record **record, struct error *err)
{
	while (!order->ended && order->bytes < WINDOW_SIZE) {
		struct perf_record next;
		int ret = perf_records_next(&order->records, &next, err);

		if (ret < 0)
			return -1;
		order->ended = !ret;
		if (ret && matters(next.type))
			order_add(order, &next);
	}
	if (!order->heap.count)
		return 0;
	*record = &order->heap.at[0]->record;
	return 1;
}

void perf_order_drop(struct perf_order *order)
{
	struct queued *first = heap_pop(&order->heap, is_before);

	order->bytes -= sizeof(*first) + first->record.size;
	free(first);
}
