// SPDX-License-Identifier: MIT
#include "capture/sideband/census.h"

#include <errno.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/table.h"
#include "capture/images/code_patches.h"

/* A machine that forks all the time never shows a list with none new. */
#define LISTINGS_MAX 4

struct known_process {
	s32 pid;
};

struct moment {
	struct timeline *timeline;
	u64 time;
	s32 tid;
};

static void add_mapping(void *context, const struct code_mapping *mapping)
{
	const struct moment *moment = context;
	struct code_mapping dated = *mapping;

	dated.time = moment->time;
	code_mapping_examine(&dated, moment->tid);
	timeline_map(moment->timeline, &dated);
	code_mapping_release(&dated);
}

static void add_name(struct timeline *timeline, u64 time, s32 pid, s32 tid, const char *name)
{
	struct change change = { time, TTR_NAME, .thread = { pid, tid } };

	snprintf(change.name, sizeof(change.name), "%s", name);
	timeline_change(timeline, &change);
}

static void add_thread(struct timeline *timeline, u64 time, s32 pid, s32 tid)
{
	char *name = procfs_line("/proc/%d/task/%d/comm", pid, tid);
	struct change change = { time, TTR_FORK, .fork = { pid, tid, pid, pid } };

	if (tid == pid)
		change = (struct change){ time, TTR_EXEC, .thread = { pid, pid } };
	timeline_change(timeline, &change);
	add_name(timeline, time, pid, tid, name ?: "");
	free(name);
}

/*
 * It is dated before the reading, so whatever changes meanwhile is applied on top. A main thread
 * that has exited shows no mappings, and the others are then asked.
 */
static int add_process(struct timeline *timeline, s32 pid)
{
	u64 time = clock_ns(CLOCK_MONOTONIC_RAW);
	id_list threads = procfs_threads(pid);
	bool denied = false;
	int mappings = 0;

	vec_for_each(tid, &threads) {
		add_thread(timeline, time, pid, *tid);
		if (mappings <= 0)
			mappings = maps_read(pid, *tid, add_mapping,
					     &(struct moment){ timeline, time, *tid });
		denied = mappings < 0 && errno == EACCES;
	}
	vec_free(&threads);
	return denied ? -1 : 0;
}

static bool is_in_scope(const struct target *target, s32 pid)
{
	if (target->scope == TARGET_CPUS)
		return true;
	while (pid > 0 && pid != target->pid)
		pid = procfs_parent_of(pid);
	return pid > 0;
}

/* A child that is forked before its parent has been read inherits nothing, so it is read next. */
void census_retake(const struct target *target, struct timeline *timeline)
{
	struct table known = TABLE(struct known_process, pid);
	bool added = true;

	for (int i = 0; added && i < LISTINGS_MAX; i++) {
		id_list processes = procfs_processes();

		added = false;
		vec_for_each(pid, &processes) {
			if (table_find(&known, pid))
				continue;
			table_get(&known, pid);
			if (!is_in_scope(target, *pid))
				continue;
			add_process(timeline, *pid);
			added = true;
		}
		vec_free(&processes);
	}
	table_clear(&known);
}

int census_take(const struct target *target, struct timeline *timeline, struct error *err)
{
	if (target->scope == TARGET_CPUS) {
		add_name(timeline, clock_ns(CLOCK_MONOTONIC_RAW), 0, 0, "swapper");
		census_retake(target, timeline);
	}
	if (target->scope == TARGET_PROCESS && add_process(timeline, target->pid))
		return fail(err, "no permission to read the mappings of process %d: run as root",
			    target->pid);
	return 0;
}
