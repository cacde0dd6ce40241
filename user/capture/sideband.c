// SPDX-License-Identifier: MIT
#include "capture/sideband.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "base/clock.h"
#include "capture/census.h"

/* What perf_event_mlock_kb allows each CPU by default. */
#define RING_SIZE (512 * KIB)
/* Of all CPUs together, for a reader that may stall. */
#define ROOMY_SIZE (32 * MIB)
#define NEVER UINT64_MAX

/* The UAPI header gives these layouts only in comments. */
struct perf_mmap2 {
	struct perf_event_header header;
	u32 pid, tid;
	u64 address, length, offset;
	union {
		struct {
			u32 major, minor;
			u64 inode, generation;
		};
		struct {
			u8 build_id_size;
			u8 reserved[3];
			u8 build_id[20];
		};
	};
	u32 prot, flags;
	char name[];
};

struct perf_comm {
	struct perf_event_header header;
	u32 pid, tid;
	char name[];
};

struct perf_task {
	struct perf_event_header header;
	u32 pid, parent_pid, tid, parent_tid;
};

static int explain(const struct target *target, struct error *err)
{
	if (errno == EACCES || errno == EPERM)
		return fail(err, "no permission to follow %s mappings: run as root",
			    target->scope == TARGET_COMMAND ? "the command's" :
			    target->scope == TARGET_PROCESS ? "that process's" :
							      "every process's");
	if (errno == ESRCH)
		return fail(err, "process %d has exited: give the ID of one that runs",
			    target->pid);
	if (errno == EMFILE)
		return fail(err, "process %d has too many threads to follow: raise `ulimit -Hn`",
			    target->pid);
	return fail(
		err,
		"cannot follow mappings: %m; Linux 6.1 or later with CONFIG_PERF_EVENTS is needed");
}

/* An offline CPU takes a task's events, but none of its own. */
static int open_cpu(struct perf_rings *sideband, const struct target *target, s32 cpu,
		    struct error *err)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.exclude_kernel = 1,
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		/* Wake for every record: a mapped file may soon be gone. */
		.watermark = 1,
		.wakeup_watermark = 1,
	};

	perf_attr_set(&attr, PERF_ATTR_BUILD_ID);
	if (!perf_rings_add(sideband, &attr, target, cpu) || errno == ENODEV)
		return 0;
	return sideband->unmapped ? perf_rings_fail_map(err) : explain(target, err);
}

static int open_rings(struct perf_rings *sideband, const struct target *target, size_t size,
		      struct error *err)
{
	int cpus = get_nprocs_conf();

	perf_rings_init(sideband, size, 0);
	/* Even for a few CPUs' trace, since code is mapped on any. */
	for (int cpu = 0; cpu < cpus; cpu++)
		if (open_cpu(sideband, target, cpu, err))
			return -1;
	perf_rings_start(sideband, target);
	return 0;
}

int sideband_open(struct perf_rings *sideband, const struct target *target, bool roomy,
		  struct error *err)
{
	size_t size = RING_SIZE;

	while (roomy && 2 * size * get_nprocs_conf() <= ROOMY_SIZE)
		size *= 2;
	/* Without CAP_IPC_LOCK, RLIMIT_MEMLOCK decides. */
	while (open_rings(sideband, target, size, err)) {
		if (!sideband->unmapped || size == RING_SIZE)
			return -1;
		perf_rings_close(sideband);
		size /= 2;
	}
	return 0;
}

static void read_mmap2(struct timeline *timeline, struct perf_mmap2 *event, u64 time)
{
	struct code_mapping mapping = {
		.time = time,
		.pid = event->pid,
		.start = event->address,
		.end = event->address + event->length,
		.offset = event->offset,
		.shared = event->flags & MAP_SHARED,
		.name = procfs_plain_path(event->name),
	};

	if (event->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		mapping.build_id.size = min(event->build_id_size, sizeof(event->build_id));
		memcpy(mapping.build_id.bytes, event->build_id, mapping.build_id.size);
	} else {
		mapping.inode = event->inode;
		mapping.generation = event->generation;
	}
	timeline_map(timeline, &mapping);
}

static void read_comm(struct timeline *timeline, const struct perf_comm *event, u64 time)
{
	struct change change = { time, TTR_EXEC, .thread = { event->pid, event->tid } };

	if (event->header.misc & PERF_RECORD_MISC_COMM_EXEC)
		timeline_change(timeline, &change);
	change.type = TTR_NAME;
	memcpy(change.name, event->name, strnlen(event->name, sizeof(change.name)));
	timeline_change(timeline, &change);
}

static void read_task(struct timeline *timeline, const struct perf_task *event, u64 time)
{
	struct change change = { time, TTR_EXIT, .thread = { event->pid, event->tid } };

	if (event->header.type == PERF_RECORD_FORK) {
		change.type = TTR_FORK;
		change.fork = (struct ttr_fork){ event->pid, event->tid, event->parent_pid,
						 event->parent_tid };
	}
	timeline_change(timeline, &change);
}

static void report_lost(struct timeline *timeline, s32 cpu, u64 since, u64 time)
{
	struct ttr_gap gap = {
		.time_start = since, .reason = TTR_GAP_SIDEBAND_LOST, .cpu = cpu, .pid = TTR_NONE
	};

	timeline_change(timeline, &(struct change){ time, TTR_GAP, .gap = gap });
}

static void overflow(struct timeline *timeline, const struct perf_ring *ring, u64 *lost_since)
{
	*lost_since = min(*lost_since, ring->time_before);
	report_lost(timeline, ring->cpu, ring->time_before, ring->time);
}

static void read_batch(struct perf_rings *sideband, struct perf_ring *ring,
		       struct timeline *timeline, u64 *lost_since)
{
	for (void *record; (record = perf_rings_next(sideband, ring));) {
		switch (((const struct perf_event_header *)record)->type) {
		case PERF_RECORD_MMAP2:
			read_mmap2(timeline, record, ring->time);
			break;
		case PERF_RECORD_COMM:
			read_comm(timeline, record, ring->time);
			break;
		case PERF_RECORD_FORK:
		case PERF_RECORD_EXIT:
			read_task(timeline, record, ring->time);
			break;
		case PERF_RECORD_LOST:
			if (ring->lost > ring->lost_owed)
				overflow(timeline, ring, lost_since);
		}
	}
}

/* Returns the time from which records were lost, or NEVER. */
static u64 read_rings(struct perf_rings *sideband, struct timeline *timeline)
{
	u64 lost_since = NEVER;

	perf_rings_refresh(sideband);
	vec_for_each(ring, &sideband->all) {
		read_batch(sideband, ring, timeline, &lost_since);
		if (!perf_rings_was_full(sideband, ring))
			continue;
		read_batch(sideband, ring, timeline, &lost_since);
		/* The trace that needed them would be written before a LOST record came. */
		if (perf_ring_owes_lost(ring))
			overflow(timeline, ring, &lost_since);
	}
	return lost_since;
}

/* Any process may have replaced any of its code meanwhile. */
static void start_afresh(const struct target *target, struct timeline *timeline, u64 lost_since)
{
	struct blindness blindness = { .census_start = clock_ns(CLOCK_MONOTONIC_RAW) };

	census_retake(target, timeline);
	blindness.census_end = clock_ns(CLOCK_MONOTONIC_RAW);
	timeline_forget_code(timeline, lost_since, blindness);
}

void sideband_read(struct perf_rings *sideband, const struct target *target,
		   struct timeline *timeline)
{
	u64 lost_since = read_rings(sideband, timeline);

	if (lost_since != NEVER)
		start_afresh(target, timeline, lost_since);
}

int sideband_revive(struct perf_rings *sideband, const struct target *target, const id_list *cpus,
		    struct timeline *timeline, struct error *err)
{
	u64 lost_since = read_rings(sideband, timeline);

	vec_for_each(cpu, cpus) {
		u64 since = perf_rings_remove(sideband, *cpu) ?: target->began;

		if (open_cpu(sideband, target, *cpu, err))
			return -1;
		perf_rings_start(sideband, target);
		report_lost(timeline, *cpu, since, clock_ns(CLOCK_MONOTONIC_RAW));
		lost_since = min(lost_since, since);
	}
	start_afresh(target, timeline, lost_since);
	return 0;
}
