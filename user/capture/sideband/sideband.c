// SPDX-License-Identifier: MIT
#include "capture/sideband/sideband.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "base/clock.h"
#include "capture/sideband/proc_scan.h"
#include "capture/sideband/reader.h"
#include "capture/sideband/rewrites.h"

/* What perf_event_mlock_kb allows each CPU by default. */
#define RING_SIZE (512 * KIB)
/* The limit for all CPUs' rings together, when large rings are requested. */
#define LARGE_RINGS_SIZE (32 * MIB)

/* A macro, so that a build without BPF drops the calls that it guards. */
#define sees_rewrites(sideband) (HAVE_BPF && (sideband)->rewrites)

static int explain(const struct target *target, bool unmapped, struct error *err)
{
	if (unmapped)
		return fail_advise(err, 0, "raise kernel.perf_event_mlock_kb",
				   "cannot map a perf buffer: %m");
	if (errno == EACCES || errno == EPERM)
		return fail_advise(err, 0, "run as root", "no permission to follow %s mappings",
				   target->scope == TARGET_COMMAND ? "the command's" :
				   target->scope == TARGET_PROCESS ? "that process's" :
								     "every process's");
	if (errno == ESRCH)
		return fail_advise(err, 0, "give the ID of a running process",
				   "process %d has exited", target->pid);
	if (errno == EMFILE)
		return fail_advise(err, 0, "raise `ulimit -Hn`",
				   "process %d has too many threads to follow", target->pid);
	return fail_advise(err, 0, "Linux 6.1 or later with CONFIG_PERF_EVENTS is needed",
			   "cannot follow mappings: %m");
}

/* An offline CPU accepts per-task events, but fails with ENODEV for CPU-wide ones. */
static int open_cpu(struct sideband *sideband, s32 cpu, bool *unmapped, struct error *err)
{
	struct perf_event_attr attr = {
		PERF_ATTR_DUMMY,
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		/* Wake for every record: a mapped file may soon be gone. */
		.watermark = 1,
		.wakeup_watermark = 1,
	};
	struct perf_rings rings;
	int ret = 0;

	perf_attr_set(&attr, PERF_ATTR_BUILD_ID);
	if (sideband->kernel)
		perf_attr_set(&attr, PERF_ATTR_KSYMBOL);
	perf_rings_init(&rings, sideband->size, 0);
	if (!perf_rings_add(&rings, &attr, sideband->target, cpu)) {
		perf_rings_start(&rings, sideband->target);
		vec_push(&sideband->readers,
			 sideband_reader_new(&rings, sideband->fd, sideband->inotify,
					     &sideband->copies_code));
		return 0;
	}
	*unmapped = rings.unmapped;
	if (errno != ENODEV)
		ret = explain(sideband->target, rings.unmapped, err);
	perf_rings_close(&rings);
	return ret;
}

/* Returns the time of its last record, or zero. */
static u64 close_cpu(struct sideband *sideband, s32 cpu)
{
	vec_for_each(slot, &sideband->readers) {
		struct sideband_reader *reader = *slot;

		if (reader->cpu != cpu)
			continue;
		*slot = sideband->readers.at[--sideband->readers.count];
		return sideband_reader_free(reader);
	}
	return 0;
}

static void close_cpus(struct sideband *sideband)
{
	vec_for_each(reader, &sideband->readers)
		sideband_reader_free(*reader);
	vec_free(&sideband->readers);
}

/* Opens every CPU even if only some are traced, since code can be mapped on any of them. */
static int open_cpus(struct sideband *sideband, bool *unmapped, struct error *err)
{
	int cpus = get_nprocs_conf();

	for (int cpu = 0; cpu < cpus; cpu++)
		if (open_cpu(sideband, cpu, unmapped, err))
			return -1;
	return 0;
}

int sideband_open(struct sideband *sideband, const struct target *target, bool large_rings,
		  bool kernel, struct error *err)
{
	bool unmapped = false;

	*sideband = (struct sideband){ target, eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
				       inotify_init1(IN_CLOEXEC | IN_NONBLOCK), .size = RING_SIZE,
				       .kernel = kernel };
	if (sideband->fd < 0)
		return fail_no_descriptor(err);
	while (large_rings && 2 * sideband->size * get_nprocs_conf() <= LARGE_RINGS_SIZE)
		sideband->size *= 2;
	/* Without CAP_IPC_LOCK, RLIMIT_MEMLOCK limits the rings, so halve them until they fit. */
	while (open_cpus(sideband, &unmapped, err)) {
		if (!unmapped || sideband->size == RING_SIZE)
			return -1;
		close_cpus(sideband);
		sideband->size /= 2;
	}
	return 0;
}

void sideband_watch_rewrites(struct sideband *sideband)
{
	__atomic_store_n(&sideband->copies_code, true, __ATOMIC_RELAXED);
	if (HAVE_BPF)
		sideband->rewrites = rewrites_open();
}

void sideband_leave_code(struct sideband *sideband)
{
	__atomic_store_n(&sideband->copies_code, false, __ATOMIC_RELAXED);
	if (sees_rewrites(sideband))
		rewrites_report_late(sideband->rewrites);
}

bool sideband_sees_all_changes(const struct sideband *sideband)
{
	vec_for_each(reader, &sideband->readers)
		if (!(*reader)->realtime)
			return false;
	return sideband->rewrites && sideband->inotify >= 0;
}

/* Returns @since. */
static u64 report_lost(struct timeline *timeline, s32 cpu, u64 since)
{
	struct change loss = sideband_loss(cpu, since, clock_now());

	timeline_change(timeline, &loss);
	return since;
}

static u64 read_once(struct sideband *sideband, struct timeline *timeline, bool *copied)
{
	u64 since = sees_rewrites(sideband) ? rewrites_read(sideband->rewrites, timeline) : 0;
	u64 lost_since = since ? report_lost(timeline, TTR_NONE, since) : SIDEBAND_NO_LOSS;

	eventfd_read(sideband->fd, &(eventfd_t){ 0 });
	vec_for_each(reader, &sideband->readers) {
		since = sideband_reader_take(*reader, timeline, copied);
		lost_since = min(lost_since, since);
	}
	return lost_since;
}

/* Returns the time from which records were lost, or SIDEBAND_NO_LOSS. */
static u64 read_all(struct sideband *sideband, struct timeline *timeline)
{
	bool copied = false;
	u64 lost_since = read_once(sideband, timeline, &copied), since;

	/* A copy is checked against the records of every CPU, up to when it was taken. */
	since = copied ? read_once(sideband, timeline, &copied) : SIDEBAND_NO_LOSS;
	if (timeline->code_lost_since)
		since = min(since, report_lost(timeline, TTR_NONE, timeline->code_lost_since));
	timeline->code_lost_since = 0;
	return min(lost_since, since);
}

/* While records were lost, any process may have replaced any of its code. */
static void rescan_mappings(const struct target *target, struct timeline *timeline, u64 lost_since)
{
	struct rescan rescan = { .start = clock_now() };

	proc_scan_all(target, timeline);
	rescan.end = clock_now();
	timeline_forget_code(timeline, lost_since, rescan);
}

void sideband_read(struct sideband *sideband, struct timeline *timeline)
{
	u64 lost_since = read_all(sideband, timeline);

	if (lost_since != SIDEBAND_NO_LOSS)
		rescan_mappings(sideband->target, timeline, lost_since);
}

int sideband_reopen_cpus(struct sideband *sideband, const id_list *cpus, struct timeline *timeline,
			 struct error *err)
{
	u64 lost_since = read_all(sideband, timeline);
	bool unmapped;

	vec_for_each(cpu, cpus) {
		u64 since = close_cpu(sideband, *cpu) ?: sideband->target->began;

		if (open_cpu(sideband, *cpu, &unmapped, err))
			return -1;
		report_lost(timeline, *cpu, since);
		lost_since = min(lost_since, since);
	}
	rescan_mappings(sideband->target, timeline, lost_since);
	return 0;
}

void sideband_close(struct sideband *sideband)
{
	close_cpus(sideband);
	if (sees_rewrites(sideband))
		rewrites_close(sideband->rewrites);
	if (sideband->target) {
		fd_close(sideband->fd);
		fd_close(sideband->inotify);
	}
}
