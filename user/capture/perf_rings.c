// SPDX-License-Identifier: MIT
#include "capture/perf_rings.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/table.h"

#define RECORD_MAX (UINT16_MAX + 1)
/* Limits the rescans: a process that keeps creating threads shows new ones every time. */
#define LISTINGS_MAX 4

struct perf_lost {
	struct perf_event_header header;
	u64 id, count;
};

struct listed_thread {
	s32 tid;
};

void perf_rings_init(struct perf_rings *rings, size_t size, size_t aux_size)
{
	*rings = (struct perf_rings){
		.fd = epoll_create1(EPOLL_CLOEXEC),
		.size = size,
		.aux_size = aux_size,
		.record = xcalloc(1, RECORD_MAX),
	};
}

static void *map_area(int fd, size_t offset, size_t size)
{
	void *area = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);

	return area == MAP_FAILED ? NULL : area;
}

static int map_ring(struct perf_rings *rings, struct perf_ring *ring, int fd, bool has_aux)
{
	size_t size = getpagesize() + rings->size;

	ring->control = map_area(fd, 0, size);
	if (ring->control && has_aux) {
		ring->control->aux_offset = size;
		ring->control->aux_size = rings->aux_size;
		ring->aux = map_area(fd, size, rings->aux_size);
	}
	rings->unmapped = !ring->control || (has_aux && !ring->aux);
	return rings->unmapped ? -1 : 0;
}

static int open_event(struct perf_rings *rings, struct perf_ring *ring,
		      const struct perf_event_attr *attr, s32 tid)
{
	int fd = syscall(SYS_perf_event_open, attr, tid, ring->cpu, -1, PERF_FLAG_FD_CLOEXEC);
	/* Edge-triggered, because an event whose tasks have all exited stays ready forever. */
	struct epoll_event wanted = { .events = EPOLLIN | EPOLLET };

	if (fd < 0)
		return -1;
	vec_push(&ring->events, fd);
	if (ring->control ? ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->events.at[0]) :
			    map_ring(rings, ring, fd, attr->type != PERF_TYPE_SOFTWARE))
		return -1;
	return epoll_ctl(rings->fd, EPOLL_CTL_ADD, fd, &wanted);
}

/*
 * Returns how many threads got an event, or -1. It skips a thread that has exited (ESRCH), or that
 * has already inherited an exclusive event (EBUSY).
 */
static int open_new_threads(struct perf_rings *rings, struct perf_ring *ring,
			    const struct perf_event_attr *attr, s32 pid, struct table *known)
{
	id_list threads = procfs_threads(pid);
	int opened = 0;

	vec_for_each(tid, &threads) {
		if (opened < 0 || table_find(known, tid))
			continue;
		table_get(known, tid);
		if (!open_event(rings, ring, attr, *tid))
			opened++;
		else if (errno != ESRCH && (errno != EBUSY || !ring->events.count))
			opened = -1;
	}
	vec_free(&threads);
	return opened;
}

/* A thread that is created before its parent has the event does not inherit it, so list again. */
static int open_process(struct perf_rings *rings, struct perf_ring *ring,
			const struct perf_event_attr *attr, s32 pid)
{
	struct table known = TABLE(struct listed_thread, tid);
	int opened = 1;

	for (int i = 0; i < LISTINGS_MAX && opened > 0; i++)
		opened = open_new_threads(rings, ring, attr, pid, &known);
	table_clear(&known);
	if (opened >= 0 && !ring->events.count)
		errno = ESRCH;
	return opened < 0 || !ring->events.count ? -1 : 0;
}

static void close_ring(const struct perf_rings *rings, struct perf_ring *ring)
{
	if (ring->aux)
		munmap((void *)ring->aux, rings->aux_size);
	if (ring->control)
		munmap(ring->control, getpagesize() + rings->size);
	vec_for_each(fd, &ring->events)
		close(*fd);
	vec_free(&ring->events);
}

int perf_rings_add(struct perf_rings *rings, const struct perf_event_attr *attr,
		   const struct target *target, s32 cpu)
{
	struct perf_ring ring = { .cpu = cpu, .time = clock_ns(CLOCK_MONOTONIC_RAW) };
	struct perf_event_attr whole = *attr;
	int error;

	whole.size = sizeof(whole);
	whole.disabled = 1;
	whole.enable_on_exec = target->scope == TARGET_COMMAND;
	whole.inherit = target->scope != TARGET_CPUS;
	whole.read_format = PERF_FORMAT_LOST;
	whole.sample_type |= PERF_SAMPLE_TIME;
	whole.sample_id_all = 1;
	whole.use_clockid = 1;
	whole.clockid = CLOCK_MONOTONIC_RAW;
	if (target->scope == TARGET_PROCESS ? !open_process(rings, &ring, &whole, target->pid) :
					      !open_event(rings, &ring, &whole, target->pid)) {
		vec_push(&rings->all, ring);
		return 0;
	}
	error = errno;
	close_ring(rings, &ring);
	errno = error;
	return -1;
}

int perf_rings_fail_map(struct error *err)
{
	return fail(err, "cannot map a perf buffer: %m; raise kernel.perf_event_mlock_kb");
}

int perf_ring_ioctl(const struct perf_ring *ring, unsigned long request, const void *argument)
{
	vec_for_each(fd, &ring->events)
		if (ioctl(*fd, request, argument) && errno != ESRCH)
			return -1;
	return 0;
}

void perf_rings_start(struct perf_rings *rings, const struct target *target)
{
	if (target->scope != TARGET_COMMAND)
		vec_for_each(ring, &rings->all)
			perf_ring_ioctl(ring, PERF_EVENT_IOC_ENABLE, NULL);
}

bool perf_ring_has_records(const struct perf_ring *ring)
{
	return __atomic_load_n(&ring->control->data_head, __ATOMIC_RELAXED) !=
	       ring->control->data_tail;
}

void perf_rings_refresh(struct perf_rings *rings)
{
	struct epoll_event ready[64];

	while (epoll_wait(rings->fd, ready, ARRAY_SIZE(ready), 0) == ARRAY_SIZE(ready))
		;
	/* Pairs with the barrier in the kernel's perf_output_put_handle(). */
	vec_for_each(ring, &rings->all) {
		ring->tail = ring->control->data_tail;
		ring->head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
	}
}

void *perf_rings_next(struct perf_rings *rings, struct perf_ring *ring)
{
	const u8 *data = (const u8 *)ring->control + ring->control->data_offset;
	u64 tail = ring->control->data_tail;
	size_t at = tail % rings->size, first;
	struct perf_event_header header;

	if (tail >= ring->head)
		return NULL;
	/* Records are aligned, so a header never wraps. */
	memcpy(&header, data + at, sizeof(header));
	first = min(header.size, rings->size - at);
	memcpy(mempcpy(rings->record, data + at, first), data, header.size - first);
	/* Pairs with the kernel's test for room in __perf_output_begin(). */
	__atomic_store_n(&ring->control->data_tail, tail + header.size, __ATOMIC_RELEASE);

	ring->time_before = ring->time;
	ring->time = rings->record[header.size / sizeof(u64) - 1];
	if (header.type == PERF_RECORD_LOST)
		ring->lost += ((const struct perf_lost *)rings->record)->count;
	return rings->record;
}

bool perf_rings_was_full(const struct perf_rings *rings, struct perf_ring *ring)
{
	ring->head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
	return ring->head - ring->tail + RECORD_MAX > rings->size;
}

bool perf_ring_poll_lost(struct perf_ring *ring)
{
	struct {
		u64 value, lost;
	} counts;
	u64 known = max(ring->lost, ring->lost_polled);

	ring->lost_polled = 0;
	vec_for_each(fd, &ring->events)
		if (read(*fd, &counts, sizeof(counts)) == sizeof(counts))
			ring->lost_polled += counts.lost;
	ring->time_before = ring->time;
	ring->time = clock_ns(CLOCK_MONOTONIC_RAW);
	return ring->lost_polled > known;
}

void perf_rings_close(struct perf_rings *rings)
{
	if (!rings->record)
		return;
	vec_for_each(ring, &rings->all)
		close_ring(rings, ring);
	vec_free(&rings->all);
	close(rings->fd);
	free(rings->record);
	rings->record = NULL;
}
