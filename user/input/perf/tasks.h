/* SPDX-License-Identifier: MIT */
/*
 * Threads and mappings, from perf's records to the machine.
 *
 * Nothing in a fragment of trace marks where a record falls. So a fragment is given all the code
 * that was mapped at any moment since it began. Moments are numbers that grow with each record.
 */
#ifndef INPUT_PERF_TASKS_H
#define INPUT_PERF_TASKS_H

#include "input/kernel.h"
#include "input/perf/records.h"

struct perf_tasks {
	struct search *search;
	struct kernel *kernel; /* NULL if its code is not traced */
	bool awaits_exec;      /* tracing begins at the first one */
	struct table processes, threads, unions;
	VEC(struct perf_change) changes; /* that took code away, oldest first */
	VEC(struct perf_process *) blended;
	size_t work;
};

void perf_tasks_init(struct perf_tasks *tasks, struct search *search);
void perf_tasks_free(struct perf_tasks *tasks);

/* Whether @record would make the machine wrong for trace that came before it. */
bool perf_tasks_disturbs(struct perf_tasks *tasks, const struct perf_record *record);
int perf_tasks_apply(struct perf_tasks *tasks, const struct perf_record *record, u64 now,
		     struct error *err);

/* Whether any code has been taken away since the moment @since. */
bool perf_tasks_changed(const struct perf_tasks *tasks, u64 since);
/* Sets the machine up for trace that began at the moment @since. */
int perf_tasks_present(struct perf_tasks *tasks, u64 since, struct error *err);

#endif
