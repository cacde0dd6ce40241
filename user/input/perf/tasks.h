/* SPDX-License-Identifier: MIT */
/* Threads and mappings, from perf's records. */
#ifndef INPUT_PERF_TASKS_H
#define INPUT_PERF_TASKS_H

#include "input/kernel.h"
#include "input/perf/jit.h"

struct perf_tasks {
	struct search *search;
	struct kernel *kernel; /* NULL if its code is not traced */
	bool awaits_exec;      /* tracing starts at the first exec */
	struct perf_history *history;
	struct perf_jit jit;
	bool traced;		/* so the bytes of the code matter */
	struct image *modified; /* made when it is first needed */
};

void perf_tasks_init(struct perf_tasks *tasks, struct search *search, struct perf_history *history);
void perf_tasks_free(struct perf_tasks *tasks);

/* Returns true if applying @record would change the threads or code that earlier trace needs. */
bool perf_tasks_invalidates(struct perf_tasks *tasks, const struct perf_record *record);
int perf_tasks_apply(struct perf_tasks *tasks, const struct perf_record *record, u64 now,
		     struct error *err);

#endif
