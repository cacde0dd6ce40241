// SPDX-License-Identifier: MIT
#include "capture/sideband.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "base/clock.h"

/* What perf_event_mlock_kb allows each CPU by default. */
#define RING_SIZE (512 * KIB)
#define RECORD_MAX (UINT16_MAX + 1)

/* The UAPI header gives these layouts only in comments. Each record ends with its time. */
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

struct perf_lost {
	struct perf_event_header header;
	u64 id, count;
};

static size_t mapping_size(void)
{
	return getpagesize() + RING_SIZE;
}

static int open_event(s32 pid, s32 cpu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.read_format = PERF_FORMAT_LOST,
		.disabled = 1,
		.enable_on_exec = 1,
		.inherit = 1,
		.exclude_kernel = 1,
		.mmap = 1,
		.mmap2 = 1,
		.build_id = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC_RAW,
		/* Wake for every record: a mapped file may soon be gone. */
		.watermark = 1,
		.wakeup_watermark = 1,
	};

	return syscall(SYS_perf_event_open, &attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static int open_ring(struct sideband *sideband, s32 pid, s32 cpu, struct error *err)
{
	int fd = open_event(pid, cpu);
	void *control;

	if (fd < 0 && (errno == EACCES || errno == EPERM))
		return fail(err, "no permission to follow the command's mappings: run as root");
	if (fd < 0)
		return fail(
			err,
			"cannot follow the command's mappings: %m; Linux 6.1 or later with CONFIG_PERF_EVENTS is needed");
	control = mmap(NULL, mapping_size(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (control == MAP_FAILED) {
		error_format(err, "cannot map a perf buffer: %m; raise kernel.perf_event_mlock_kb");
		close(fd);
		return -1;
	}
	vec_push(&sideband->rings, (struct sideband_ring){ fd, cpu, .control = control });
	return 0;
}

int sideband_open(struct sideband *sideband, s32 pid, struct error *err)
{
	int cpus = get_nprocs_conf();

	sideband->record = xcalloc(1, RECORD_MAX);
	/* Offline CPUs too, which may come online. */
	for (int cpu = 0; cpu < cpus; cpu++)
		if (open_ring(sideband, pid, cpu, err))
			return -1;
	return 0;
}

static void strip_suffix(char *text, const char *suffix)
{
	size_t length = strlen(text), cut = strlen(suffix);

	if (length > cut && !strcmp(text + length - cut, suffix))
		text[length - cut] = '\0';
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
		.name = event->name,
	};

	strip_suffix(event->name, " (deleted)");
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

static void report_lost(struct sideband_ring *ring, struct timeline *timeline, u64 count, u64 time)
{
	struct ttr_gap gap = { .time_start = ring->time,
			       .reason = TTR_GAP_SIDEBAND_LOST,
			       .cpu = ring->cpu,
			       .pid = TTR_NONE };

	ring->lost += count;
	timeline_change(timeline, &(struct change){ time, TTR_GAP, .gap = gap });
}

static void read_record(struct sideband_ring *ring, struct timeline *timeline, void *record)
{
	const struct perf_event_header *header = record;
	u64 time = load_le64((u8 *)record + header->size - sizeof(time));

	switch (header->type) {
	case PERF_RECORD_MMAP2:
		read_mmap2(timeline, record, time);
		break;
	case PERF_RECORD_COMM:
		read_comm(timeline, record, time);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		read_task(timeline, record, time);
		break;
	case PERF_RECORD_LOST:
		report_lost(ring, timeline, ((struct perf_lost *)record)->count, time);
		break;
	}
	ring->time = time;
}

/* Records are aligned, so a header never wraps. Returns the size. */
static size_t copy_record(const struct perf_event_mmap_page *control, u64 position, void *to)
{
	const u8 *data = (const u8 *)control + control->data_offset;
	size_t at = position % RING_SIZE;
	size_t size = ((const struct perf_event_header *)(data + at))->size;
	size_t first = min(size, RING_SIZE - at);

	memcpy(mempcpy(to, data + at, first), data, size - first);
	return size;
}

static void read_ring(struct sideband_ring *ring, struct timeline *timeline, void *record)
{
	/* Pairs with the barrier in the kernel's perf_output_put_handle(). */
	u64 head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
	u64 tail = ring->control->data_tail;

	while (tail < head) {
		tail += copy_record(ring->control, tail, record);
		/* Pairs with the kernel's test for room in __perf_output_begin(). */
		__atomic_store_n(&ring->control->data_tail, tail, __ATOMIC_RELEASE);
		read_record(ring, timeline, record);
	}
}

void sideband_read(struct sideband *sideband, struct timeline *timeline)
{
	vec_for_each(ring, &sideband->rings)
		read_ring(ring, timeline, sideband->record);
}

/* The kernel writes LOST only before a CPU's next record, which may never come. */
void sideband_finish(struct sideband *sideband, struct timeline *timeline)
{
	struct {
		u64 value, lost;
	} counts;

	sideband_read(sideband, timeline);
	vec_for_each(ring, &sideband->rings)
		if (read(ring->fd, &counts, sizeof(counts)) == sizeof(counts) &&
		    counts.lost > ring->lost)
			report_lost(ring, timeline, counts.lost - ring->lost,
				    clock_ns(CLOCK_MONOTONIC_RAW));
}

void sideband_close(struct sideband *sideband)
{
	vec_for_each(ring, &sideband->rings) {
		munmap(ring->control, mapping_size());
		close(ring->fd);
	}
	vec_free(&sideband->rings);
	free(sideband->record);
	sideband->record = NULL;
}
