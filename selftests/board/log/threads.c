// SPDX-License-Identifier: MIT
/* Shows user code that a traced thread ran while its trace unit was off: a silent loss. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "commands.h"

/* A context ID is a thread ID, and this is Linux's PID_MAX_LIMIT. */
#define CONTEXT_IDS (1 << 22)

struct thread {
	uint64_t traced;
	uint64_t before, between, after; /* untraced blocks */
};

static void thread_add(struct thread *thread, const struct log_record *record)
{
	if (record->kind == LOG_TRACED) {
		thread->traced += record->count;
		thread->between += thread->after;
		thread->after = 0;
	} else if (thread->traced) {
		thread->after += record->count;
	} else {
		thread->before += record->count;
	}
}

int threads_run(struct reader log)
{
	static struct thread threads[CONTEXT_IDS];

	while (reader_next_record(&log)) {
		if (log.record.context_id >= CONTEXT_IDS)
			errx(EXIT_TROUBLE, "context ID %#x is no thread ID", log.record.context_id);
		if (log.record.el == 0 && log.record.kind != LOG_PART)
			thread_add(&threads[log.record.context_id], &log.record);
	}
	for (unsigned int id = 0; id < CONTEXT_IDS; id++) {
		const struct thread *thread = &threads[id];

		if (thread->traced)
			printf("%u %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", id,
			       thread->traced, thread->before, thread->between, thread->after);
	}
	return EXIT_SUCCESS;
}
