// SPDX-License-Identifier: MIT
#include "decode/log.h"

struct log_entry *log_paths(struct log *log, u64 address, size_t count)
{
	struct log_entry *last = log->entries.count ? vec_last(&log->entries) : NULL;

	if (!last || last->kind != EVENT_PATHS || last->number + count > UINT16_MAX) {
		vec_push(&log->entries, (struct log_entry){ .kind = EVENT_PATHS,
							    .parts.first = log->times.count,
							    .value = address });
		last = vec_last(&log->entries);
	}
	last->number += count;
	log->paths.count += count;
	return last;
}

void log_gap(struct log *log, const struct gap *gap)
{
	log_value(log, EVENT_GAP, 0, log->gaps.count);
	vec_push(&log->gaps, *gap);
}

void log_runner(struct log *log, const struct runner *runner, u32 offset)
{
	if (!log->ordered)
		return;
	log_add(log, (struct log_entry){ .kind = EVENT_CONTEXT,
					 .offset = offset,
					 .value = log->runners.count });
	vec_push(&log->runners, *runner);
}

void log_cycles(struct log *log, u64 cycles)
{
	log->cycles += cycles;
	log_value(log, EVENT_CYCLES, 0, cycles);
}

void log_block_cycles(struct log *log)
{
	size_t first = log->block_cycles_logged, end = log->block_cycles.count;
	struct log_entry entry = { EVENT_CYCLES, .parts = { first, end - first } };

	if (first == end)
		return;
	for (size_t i = first; i < end; i++)
		entry.value += log->block_cycles.at[i].cycles;
	log->cycles += entry.value;
	log->block_cycles_logged = end;
	log_add(log, entry);
}

void log_finish(struct log *log)
{
	if (log->paths.count)
		memset(vec_reserve(&log->paths, PATHS_READ_AHEAD), 0,
		       PATHS_READ_AHEAD * sizeof(*log->paths.at));
}

size_t log_size(const struct log *log)
{
	return log->entries.count * sizeof(*log->entries.at) +
	       log->paths.count * sizeof(*log->paths.at) +
	       log->times.count * sizeof(*log->times.at) +
	       log->block_cycles.count * sizeof(*log->block_cycles.at) +
	       log->runners.count * sizeof(*log->runners.at) +
	       log->gaps.count * sizeof(*log->gaps.at);
}

void log_clear(struct log *log)
{
	vec_free(&log->gaps);
	vec_free(&log->entries);
	vec_free(&log->runners);
	vec_free(&log->paths);
	vec_free(&log->times);
	vec_free(&log->block_cycles);
	*log = (struct log){ .ordered = log->ordered };
}
