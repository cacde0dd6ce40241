/* SPDX-License-Identifier: MIT */
/*
 * Chooses the mappings that the machine shows for each fragment of trace.
 *
 * Trace does not show where a sideband record falls within a fragment. So a fragment is decoded
 * with a blend of all the code that was mapped since it started. Addresses that held two different
 * images are left out, unless the exec between them can be found in the trace. A "moment" is a
 * record's sequence number.
 */
#ifndef INPUT_PERF_HISTORY_H
#define INPUT_PERF_HISTORY_H

#include "base/table.h"
#include "input/perf/execs.h"

struct perf_history {
	struct input *input;
	struct table processes, unions;
	VEC(struct perf_change) changes; /* those that removed code, oldest first */
	u64 last_loss;			 /* the moment of the latest whose process had any code */
	VEC(struct perf_process *) blended;
	const struct image_union *clash; /* an ambiguous range in the last blend, or NULL */
	bool warned;
	size_t work;

	/* The fragment that is being passed on, and the changes within it. */
	size_t first;
	VEC(struct exec_mark) cuts; /* by offset */
	size_t cuts_passed;
};

void perf_history_init(struct perf_history *history, struct input *input);
void perf_history_free(struct perf_history *history);

/* Whether @mapping would replace other code. */
bool perf_history_replaces(struct perf_history *history, s32 pid, const struct mapping *mapping);
void perf_history_map(struct perf_history *history, s32 pid, const struct mapping *mapping,
		      u64 now);
/* Call this before a fork gives @pid to a new process. */
void perf_history_reuse_id(struct perf_history *history, s32 pid, u64 now);
/* @untraced means that tracing started at this exec. */
void perf_history_exec(struct perf_history *history, s32 pid, s32 cpu, bool untraced, u64 now);
/* Whether any code has been taken away since the moment @since. */
bool perf_history_changed(const struct perf_history *history, u64 since);

/*
 * Starts a fragment that began at the moment @since. It should contain every exec on @cpu, or on
 * all CPUs for NO_CPU. With @lost_start, its beginning is missing.
 */
void perf_history_begin(struct perf_history *history, u64 since, struct exec_search *search,
			bool lost_start, s32 cpu);
/* Ends the fragment, so that the machine shows the current mappings again. */
void perf_history_end(struct perf_history *history);
/* Sets the machine up for @chunk, @offset bytes into the fragment, and may shorten it. */
int perf_history_prepare_chunk(struct perf_history *history, u64 offset, struct chunk *chunk,
			       struct error *err);

#endif
