// SPDX-License-Identifier: MIT
#include "decode/log.h"

static bool continues(const struct log *log, const struct log_entry *run)
{
	const struct log_entry *last = log->run_next == run->block ? vec_last(&log->entries) : NULL;

	return last && last->kind == EVENT_RANGE && last->flag == run->flag &&
	       last->number + run->number <= RUN_MAX;
}

void log_run(struct log *log, struct log_entry run, const struct block *next)
{
	run.kind = EVENT_RANGE;
	run.value = bits(run.value, run.number - 1, 0);
	if (continues(log, &run)) {
		struct log_entry *last = vec_last(&log->entries);

		last->value |= run.value << last->number;
		last->number += run.number;
		last->instructions += run.instructions;
	} else {
		vec_push(&log->entries, run);
	}
	log->run_next = next;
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

void log_cycles(struct log *log, u32 cycles)
{
	log->cycles += cycles;
	log_value(log, EVENT_CYCLES, 0, cycles);
}

void log_clear(struct log *log)
{
	vec_free(&log->gaps);
	vec_free(&log->entries);
	vec_free(&log->runners);
	*log = (struct log){ .ordered = log->ordered };
}
