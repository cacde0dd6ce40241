// SPDX-License-Identifier: MIT
#include "capture/sideband/reader.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/thread.h"
#include "capture/images/code_copies.h"
#include "capture/images/code_patches.h"
#include "format/functions.h"

/* Once this many items are queued, the thread leaves further records in the ring. */
#define ITEMS_MAX 1024
/* The limit on open files, for all readers together. */
#define HELD_FILES_MAX 512

struct sideband_item {
	struct change change;
	struct code_mapping mapping; /* used instead of @change if it has a name */
	struct name_source *names;   /* of the mapping's process; or NULL */
	struct record *function;     /* used instead of @change if it is not NULL */
};

static int held_files;
/* Counts forks and execs. After one of those, a process ID may stand for another program. */
static unsigned int task_changes;

static void add_change(struct sideband_reader *reader, struct change change)
{
	if (change.type == TTR_EXEC || change.type == TTR_FORK)
		__atomic_add_fetch(&task_changes, 1, __ATOMIC_RELAXED);
	vec_push(&reader->items, (struct sideband_item){ .change = change });
}

/* A JIT may map code thousands of times a second, and its map only has to be found once. */
static struct name_source *find_names(struct sideband_reader *reader,
				      const struct code_mapping *mapping)
{
	unsigned int changes = __atomic_load_n(&task_changes, __ATOMIC_RELAXED);

	if (!name_source_is_likely(mapping) ||
	    (reader->named_pid == mapping->pid && reader->named_changes == changes &&
	     !jitdump_is_named(mapping->name)))
		return NULL;
	reader->named_pid = mapping->pid;
	reader->named_changes = changes;
	return name_source_open(mapping);
}

static void add_mapping(struct sideband_reader *reader, struct code_mapping mapping, s32 tid)
{
	struct name_source *names;

	code_mapping_examine(&mapping, tid);
	if (__atomic_load_n(reader->copies_code, __ATOMIC_RELAXED))
		code_mapping_copy(&mapping, tid);
	names = find_names(reader, &mapping);
	if (__atomic_load_n(&held_files, __ATOMIC_RELAXED) >= HELD_FILES_MAX)
		code_mapping_close(&mapping);
	__atomic_add_fetch(&held_files, mapping.held, __ATOMIC_RELAXED);
	mapping.name = xstrdup(mapping.name);
	vec_push(&reader->items, (struct sideband_item){ .mapping = mapping, .names = names });
}

static void release_item(struct sideband_item *item)
{
	__atomic_sub_fetch(&held_files, item->mapping.held, __ATOMIC_RELAXED);
	code_mapping_drop_copies(&item->mapping);
	code_mapping_release(&item->mapping);
	free((char *)item->mapping.name);
	name_source_close(item->names);
	free(item->function);
}

static void read_mmap2(struct sideband_reader *reader, struct perf_event_header *header, u64 time)
{
	struct perf_mmap2 *event = (void *)(header + 1);
	struct code_mapping mapping = {
		.time = time,
		.pid = event->mmap.pid,
		.start = event->mmap.start,
		.end = event->mmap.start + event->mmap.length,
		.offset = event->mmap.offset,
		.shared = event->flags & MAP_SHARED,
		.writable = event->prot & PROT_WRITE,
		.name = procfs_plain_path((char *)(event + 1)),
	};

	if (header->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		mapping.build_id.size = min(event->build_id_size, sizeof(event->build_id));
		memcpy(mapping.build_id.bytes, event->build_id, mapping.build_id.size);
	} else {
		mapping.device = event->device;
		mapping.inode = event->inode;
		mapping.generation = event->generation;
	}
	add_mapping(reader, mapping, event->mmap.tid);
}

static void read_comm(struct sideband_reader *reader, const struct perf_event_header *header,
		      u64 time)
{
	const struct perf_task *event = (const void *)(header + 1);
	const char *name = (const char *)(event + 1);
	struct change change = { time, TTR_EXEC, .thread = { event->pid, event->tid } };

	if (header->misc & PERF_RECORD_MISC_COMM_EXEC)
		add_change(reader, change);
	change.type = TTR_NAME;
	memcpy(change.name, name, strnlen(name, sizeof(change.name)));
	add_change(reader, change);
}

static void read_task(struct sideband_reader *reader, const struct perf_event_header *header,
		      u64 time)
{
	const struct perf_fork *event = (const void *)(header + 1);
	struct change change = { time, TTR_EXIT, .thread = { event->pid, event->tid } };

	if (header->type == PERF_RECORD_FORK) {
		change.type = TTR_FORK;
		change.fork = (struct ttr_fork){ event->pid, event->tid, event->parent_pid,
						 event->parent_tid };
	} else {
		change.detached = event->pid == event->tid && procfs_is_alive(event->pid);
	}
	add_change(reader, change);
}

static void read_ksymbol(struct sideband_reader *reader, const struct perf_event_header *header,
			 u64 time)
{
	const struct perf_ksymbol *event = (const void *)(header + 1);
	struct jit_function function;

	if (!perf_ksymbol_function(event, (const char *)(event + 1), &function))
		return;
	function.time = time;
	vec_push(&reader->items,
		 (struct sideband_item){ .function = function_to_record(&function) });
}

struct change sideband_loss(s32 cpu, u64 since, u64 time)
{
	struct ttr_gap gap = {
		.time_start = since, .reason = TTR_GAP_SIDEBAND_LOST, .cpu = cpu, .pid = TTR_NONE
	};

	return (struct change){ time, TTR_GAP, .gap = gap };
}

static void overflow(struct sideband_reader *reader, const struct perf_ring *ring)
{
	reader->lost_since = min(reader->lost_since, ring->time_before);
	add_change(reader, sideband_loss(ring->cpu, ring->time_before, ring->time));
}

static void read_batch(struct sideband_reader *reader, struct perf_ring *ring)
{
	for (struct perf_event_header *record; (record = perf_rings_next(&reader->rings, ring));) {
		switch (record->type) {
		case PERF_RECORD_MMAP2:
			read_mmap2(reader, record, ring->time);
			break;
		case PERF_RECORD_COMM:
			read_comm(reader, record, ring->time);
			break;
		case PERF_RECORD_FORK:
		case PERF_RECORD_EXIT:
			read_task(reader, record, ring->time);
			break;
		case PERF_RECORD_KSYMBOL:
			read_ksymbol(reader, record, ring->time);
			break;
		case PERF_RECORD_LOST:
			if (ring->lost > ring->lost_polled)
				overflow(reader, ring);
		}
	}
}

/* Call perf_rings_refresh() first. */
static void read_ring(struct sideband_reader *reader)
{
	struct perf_ring *ring = reader->rings.all.at;

	read_batch(reader, ring);
	if (!perf_rings_was_full(&reader->rings, ring))
		return;
	read_batch(reader, ring);
	/* Do not wait for a LOST record: the affected trace would be written before it came. */
	if (perf_ring_poll_lost(ring))
		overflow(reader, ring);
}

/* The time is taken first, so that it precedes anything that the writer runs afterwards. */
static void read_file_writes(struct sideband_reader *reader)
{
	struct change change = { clock_now(), TTR_MAP,
				 .map = { .end = UINT64_MAX, .pid = TTR_NONE },
				 .suspect = SUSPECT_WRITTEN_FILE };
	struct inotify_event event;

	while (read(reader->inotify, &event, sizeof(event)) == sizeof(event)) {
		change.watch = event.wd;
		if (event.mask & (IN_MODIFY | IN_Q_OVERFLOW))
			add_change(reader, change);
	}
}

static void *run(void *context)
{
	struct sideband_reader *reader = context;
	struct pollfd polled[] = { { reader->quit, POLLIN, 0 },
				   { reader->rings.fd, POLLIN, 0 },
				   { reader->inotify, POLLIN, 0 } };

	while (TEMP_FAILURE_RETRY(poll(polled, ARRAY_SIZE(polled), -1)) > 0 && !polled->revents) {
		pthread_mutex_lock(&reader->lock);
		perf_rings_refresh(&reader->rings);
		if (reader->items.count < ITEMS_MAX)
			read_ring(reader);
		if (polled[2].revents)
			read_file_writes(reader);
		pthread_mutex_unlock(&reader->lock);
		eventfd_write(reader->ready, 1);
	}
	return NULL;
}

static bool set_policy(pthread_t thread, int policy, int priority)
{
	return !pthread_setschedparam(thread, policy, &(struct sched_param){ priority });
}

/*
 * The thread must preempt even a real-time target, if RLIMIT_RTPRIO allows that. It is pinned only
 * if it became real-time, because otherwise it runs sooner on any idle CPU.
 */
static void make_realtime(struct sideband_reader *reader)
{
	size_t size = CPU_ALLOC_SIZE(CPUS_MAX);
	cpu_set_t *cpus __free(memory) = xcalloc(1, size);

	CPU_SET_S(reader->cpu, size, cpus);
	reader->realtime =
		set_policy(reader->thread, SCHED_FIFO, sched_get_priority_max(SCHED_FIFO)) ||
		set_policy(reader->thread, SCHED_FIFO, 1);
	if (reader->realtime)
		pthread_setaffinity_np(reader->thread, size, cpus);
}

/* Another real-time task on the thread's CPU could keep it from ever running again. */
static void stop_thread(struct sideband_reader *reader)
{
	size_t size = CPU_ALLOC_SIZE(CPUS_MAX);
	cpu_set_t *cpus __free(memory) = xcalloc(1, size);

	if (!sched_getaffinity(0, size, cpus))
		pthread_setaffinity_np(reader->thread, size, cpus);
	eventfd_write(reader->quit, 1);
	pthread_join(reader->thread, NULL);
}

struct sideband_reader *sideband_reader_new(const struct perf_rings *rings, int ready, int inotify,
					    const bool *copies_code)
{
	struct sideband_reader *reader = xnew(struct sideband_reader);

	*reader = (struct sideband_reader){ rings->all.at->cpu,
					    ready,
					    eventfd(0, EFD_CLOEXEC),
					    inotify,
					    copies_code,
					    .lock = PTHREAD_MUTEX_INITIALIZER,
					    .rings = *rings,
					    .lost_since = SIDEBAND_NO_LOSS };
	reader->has_thread = reader->quit >= 0 && !thread_start(&reader->thread, run, reader);
	if (reader->has_thread)
		make_realtime(reader);
	return reader;
}

static void pass_on(struct sideband_item *item, struct timeline *timeline)
{
	struct jit_function function;

	if (item->mapping.name)
		timeline_map(timeline, &item->mapping, item->names);
	else if (!item->function)
		timeline_change(timeline, &item->change);
	else if (function_from_record(item->function, &function))
		names_write(&timeline->names, &function);
	item->names = NULL;
}

u64 sideband_reader_take(struct sideband_reader *reader, struct timeline *timeline, bool *copied)
{
	typeof(reader->items) items __free(vec) = { 0 };
	u64 lost_since = SIDEBAND_NO_LOSS;

	/* The timeline may wait for the disk, so it is fed without the lock. */
	pthread_mutex_lock(&reader->lock);
	if (perf_ring_has_records(reader->rings.all.at)) {
		perf_rings_refresh(&reader->rings);
		read_ring(reader);
	}
	if (!reader->has_thread)
		read_file_writes(reader);
	swap(items, reader->items);
	swap(lost_since, reader->lost_since);
	pthread_mutex_unlock(&reader->lock);

	vec_for_each(item, &items) {
		*copied |= item->mapping.copied_at;
		pass_on(item, timeline);
		release_item(item);
	}
	return lost_since;
}

u64 sideband_reader_free(struct sideband_reader *reader)
{
	u64 time;

	if (reader->has_thread)
		stop_thread(reader);
	fd_close(reader->quit);
	time = reader->rings.all.at->time;
	vec_for_each(item, &reader->items)
		release_item(item);
	vec_free(&reader->items);
	perf_rings_close(&reader->rings);
	free(reader);
	return time;
}
