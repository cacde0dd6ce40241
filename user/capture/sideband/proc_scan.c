// SPDX-License-Identifier: MIT
#include "capture/sideband/proc_scan.h"

#include <errno.h>
#include <stdio.h>

#include "base/clock.h"
#include "capture/images/code_copies.h"
#include "capture/images/code_patches.h"

struct scan_context {
	struct timeline *timeline;
	u64 time;
	s32 tid;
	bool has_names;
};

static void add_mapping(void *context, const struct code_mapping *mapping)
{
	struct scan_context *scan = context;
	struct code_mapping dated = *mapping;
	struct name_source *names = NULL;

	dated.time = scan->time;
	code_mapping_examine(&dated, scan->tid);
	if (name_source_is_likely(&dated) && (!scan->has_names || jitdump_is_named(dated.name))) {
		names = name_source_open(&dated);
		scan->has_names = true;
	}
	if (!scan->timeline->names_only)
		code_mapping_copy(&dated, scan->tid);
	timeline_map(scan->timeline, &dated, names);
	code_mapping_drop_copies(&dated);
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
	char *name __free(memory) = procfs_line("/proc/%d/task/%d/comm", pid, tid);
	struct change change = { time, TTR_FORK, .fork = { pid, tid, pid, pid } };

	if (tid == pid)
		change = (struct change){ time, TTR_EXEC, .thread = { pid, pid } };
	timeline_change(timeline, &change);
	add_name(timeline, time, pid, tid, name ?: "");
}

/*
 * The records get a time from before /proc is read, so that concurrent changes are applied on top
 * of them. A main thread that has exited shows no mappings, so try each thread in turn.
 */
static int add_process(struct timeline *timeline, s32 pid)
{
	u64 time = clock_now();
	id_list threads __free(vec) = procfs_threads(pid);
	bool denied = false;
	int mappings = 0;

	vec_for_each(tid, &threads) {
		add_thread(timeline, time, pid, *tid);
		if (mappings <= 0)
			mappings = maps_read(pid, *tid, add_mapping,
					     &(struct scan_context){ timeline, time, *tid, false });
		denied = mappings < 0 && errno == EACCES;
	}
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

/* A child that is forked before its parent is read inherits no mappings from it, so list again. */
void proc_scan_all(const struct target *target, struct timeline *timeline)
{
	struct task_walk walk = TASK_WALK(0);

	for (s32 pid; task_walk_next(&walk, &pid);) {
		if (!is_in_scope(target, pid))
			continue;
		add_process(timeline, pid);
		walk.list_again = true;
	}
}

int proc_scan_initial(const struct target *target, struct timeline *timeline, struct error *err)
{
	if (target->scope == TARGET_CPUS) {
		add_name(timeline, clock_now(), 0, 0, "swapper");
		proc_scan_all(target, timeline);
	}
	if (target->scope == TARGET_PROCESS && add_process(timeline, target->pid))
		return fail(err, "no permission to read the mappings of process %d: run as root",
			    target->pid);
	return 0;
}
