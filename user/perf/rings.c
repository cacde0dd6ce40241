// SPDX-License-Identifier: MIT
#include "perf/rings.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "base/file.h"

#define RECORD_MAX (UINT16_MAX + 1)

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

int perf_ring_open_event(struct perf_rings *rings, struct perf_ring *ring,
			 const struct perf_event_attr *attr, s32 tid)
{
	int fd = perf_event_open(*attr, tid, ring->cpu, -1);

	if (fd < 0)
		return -1;
	vec_push(&ring->events, fd);
	if (ring->control ? ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->events.at[0]) :
			    map_ring(rings, ring, fd, attr->type != PERF_TYPE_SOFTWARE))
		return -1;
	/* Edge-triggered, because an event whose tasks have all exited stays ready forever. */
	return epoll_add(rings->fd, fd, EPOLLET);
}

struct perf_ring *perf_rings_push(struct perf_rings *rings, s32 cpu)
{
	vec_push(&rings->all, (struct perf_ring){ .cpu = cpu, .time = clock_now() });
	return vec_last(&rings->all);
}

void perf_rings_pop(struct perf_rings *rings)
{
	struct perf_ring *ring = &rings->all.at[--rings->all.count];
	int error = errno;

	if (ring->aux)
		munmap((void *)ring->aux, rings->aux_size);
	if (ring->control)
		munmap(ring->control, getpagesize() + rings->size);
	vec_for_each(fd, &ring->events)
		close(*fd);
	vec_free(&ring->events);
	errno = error;
}

int perf_ring_ioctl(const struct perf_ring *ring, unsigned long request, const void *argument)
{
	vec_for_each(fd, &ring->events)
		if (ioctl(*fd, request, argument) && errno != ESRCH)
			return -1;
	return 0;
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
		ring->lost += ((const struct perf_lost *)(rings->record + 1))->count;
	ring->throttled |= header.type == PERF_RECORD_THROTTLE;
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
	ring->time = clock_now();
	return ring->lost_polled > known;
}

void perf_rings_close(struct perf_rings *rings)
{
	if (!rings->record)
		return;
	while (rings->all.count)
		perf_rings_pop(rings);
	vec_free(&rings->all);
	close(rings->fd);
	free(rings->record);
	rings->record = NULL;
}
