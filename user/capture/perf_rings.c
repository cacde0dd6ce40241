// SPDX-License-Identifier: MIT
#include "capture/perf_rings.h"

#include <errno.h>
#include <time.h>

/*
 * Skips a thread that has exited (ESRCH), or that has already inherited an exclusive event (EBUSY).
 * A thread that is created before its parent has the event does not inherit it, so list again.
 */
static int open_process(struct perf_rings *rings, struct perf_ring *ring,
			const struct perf_event_attr *attr, s32 pid)
{
	struct task_walk walk = TASK_WALK(pid);
	int error = 0;

	for (s32 tid; task_walk_next(&walk, &tid);) {
		if (error)
			continue;
		if (!perf_ring_open_event(rings, ring, attr, tid))
			walk.list_again = true;
		else if (errno != ESRCH && (errno != EBUSY || !ring->events.count))
			error = errno;
	}
	errno = error ?: ESRCH;
	return error || !ring->events.count ? -1 : 0;
}

int perf_rings_add(struct perf_rings *rings, const struct perf_event_attr *attr,
		   const struct target *target, s32 cpu)
{
	struct perf_ring *ring = perf_rings_push(rings, cpu);
	struct perf_event_attr whole = *attr;

	whole.disabled = 1;
	whole.enable_on_exec = target->scope == TARGET_COMMAND;
	whole.inherit = target->scope != TARGET_CPUS;
	whole.read_format = PERF_FORMAT_LOST;
	whole.sample_type |= PERF_SAMPLE_TIME;
	whole.sample_id_all = 1;
	whole.use_clockid = 1;
	whole.clockid = CLOCK_MONOTONIC_RAW;
	if (target->scope == TARGET_PROCESS ?
		    !open_process(rings, ring, &whole, target->pid) :
		    !perf_ring_open_event(rings, ring, &whole, target->pid))
		return 0;
	perf_rings_pop(rings);
	return -1;
}

void perf_rings_start(struct perf_rings *rings, const struct target *target)
{
	if (target->scope != TARGET_COMMAND)
		vec_for_each(ring, &rings->all)
			perf_ring_ioctl(ring, PERF_EVENT_IOC_ENABLE, NULL);
}
