// SPDX-License-Identifier: MIT
#include "counters/perf_buffers.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <time.h>

#include "counters/probe.h"

#define RECORD_MAX (UINT16_MAX + 1)
#define RING_SIZE_MIN (64 * KIB)
#define WAKES_PER_RING 4

struct perf_buffer {
	int fd;
	struct perf_event_mmap_page *control;
	size_t size;
	u64 head; /* of this batch */
	/* For the next sample to report. */
	u64 lost;
	bool throttled;
};

struct sampled {
	u64 perf_id;
	u32 id;
	struct perf_event_attr attr;
};

int perf_buffers_init(struct perf_buffers *buffers, size_t size)
{
	*buffers = (struct perf_buffers){ .fd = epoll_create1(EPOLL_CLOEXEC),
					  .size = size,
					  .events = TABLE(struct sampled, perf_id) };
	return buffers->fd < 0 ? -errno : 0;
}

/* The ring belongs to an event that counts nothing, so that it outlasts any counter. */
static int ring_open(struct perf_buffer *ring, int cpu, size_t size)
{
	const struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
		.exclude_kernel = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC_RAW,
		.watermark = 1,
		.wakeup_watermark = size / WAKES_PER_RING,
	};
	int error;

	*ring = (struct perf_buffer){ .fd = perf_open(&attr, getpid(), cpu, -1), .size = size };
	if (ring->fd < 0)
		return -errno;
	ring->control =
		mmap(NULL, getpagesize() + size, PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);
	if (ring->control != MAP_FAILED)
		return 0;
	error = errno;
	close(ring->fd);
	return error == EPERM ? -ENOMEM : -error;
}

static void rings_close(struct perf_buffers *buffers)
{
	vec_for_each(ring, &buffers->rings) {
		munmap(ring->control, getpagesize() + ring->size);
		close(ring->fd);
	}
	vec_free(&buffers->rings);
}

static int rings_try(struct perf_buffers *buffers, int cpus, size_t size)
{
	struct epoll_event readable = { .events = EPOLLIN };
	struct perf_buffer ring;
	int ret = 0;

	for (int cpu = 0; cpu < cpus && !(ret = ring_open(&ring, cpu, size)); cpu++) {
		vec_push(&buffers->rings, ring);
		epoll_ctl(buffers->fd, EPOLL_CTL_ADD, ring.fd, &readable);
	}
	if (ret)
		rings_close(buffers);
	return ret;
}

/* An unprivileged user may lock only so much memory. */
static int rings_open(struct perf_buffers *buffers)
{
	int cpus = get_nprocs_conf(), ret;
	size_t size = buffers->size;

	while (size > RING_SIZE_MIN && size * cpus > buffers->size)
		size /= 2;
	while ((ret = rings_try(buffers, cpus, size)) == -ENOMEM && size > RING_SIZE_MIN)
		size /= 2;
	buffers->record = xrealloc(buffers->record, 1, RECORD_MAX);
	return ret;
}

int perf_buffers_add(struct perf_buffers *buffers, int fd, int cpu,
		     const struct perf_event_attr *attr, u32 id)
{
	struct sampled event = { .id = id, .attr = *attr };
	int ret = buffers->rings.count ? 0 : rings_open(buffers);

	if (ret || (size_t)cpu >= buffers->rings.count)
		return ret ?: -ENODEV;
	if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, buffers->rings.at[cpu].fd) ||
	    ioctl(fd, PERF_EVENT_IOC_ID, &event.perf_id))
		return -errno;
	*(struct sampled *)table_get(&buffers->events, &event) = event;
	return 0;
}

/* Records are aligned, so a header never wraps. */
static void ring_take(struct perf_buffer *ring, void *to)
{
	const u8 *data = (const u8 *)ring->control + ring->control->data_offset;
	u64 tail = ring->control->data_tail;
	size_t at = tail % ring->size, size = ((const struct perf_event_header *)(data + at))->size;
	size_t first = min(size, ring->size - at);

	memcpy(mempcpy(to, data + at, first), data, size - first);
	/* Pairs with the kernel's test for room in __perf_output_begin(). */
	__atomic_store_n(&ring->control->data_tail, tail + size, __ATOMIC_RELEASE);
}

static bool read_sample(struct perf_buffers *buffers, struct perf_buffer *ring,
			struct tracetool_pmc_sample *sample)
{
	const struct perf_event_header *header = (const void *)buffers->record;
	const struct sampled *event = table_find(&buffers->events, header + 1);
	bool user = (header->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
	struct perf_sample from;

	if (!event || !perf_sample_parse(&event->attr, (const u8 *)(header + 1),
					 header->size - sizeof(*header), &from))
		return false;
	*sample = (struct tracetool_pmc_sample){
		.time = from.time,
		.address = from.address,
		.period = from.period,
		.lost = ring->lost,
		.id = event->id,
		.flags = (user ? 0 : TRACETOOL_PMC_IN_KERNEL) |
			 (ring->throttled ? TRACETOOL_PMC_THROTTLED : 0),
		.cpu = from.cpu,
		.pid = from.pid,
		.tid = from.tid,
		.caller_count = perf_sample_callers(&from, buffers->callers),
		.callers = buffers->callers,
		.link_register = from.link,
	};
	ring->lost = 0;
	ring->throttled = false;
	return true;
}

static bool ring_next(struct perf_buffers *buffers, struct perf_buffer *ring,
		      struct tracetool_pmc_sample *sample)
{
	const struct {
		struct perf_event_header header;
		u64 id, lost;
	} *record = (const void *)buffers->record;

	while (ring->control->data_tail < ring->head) {
		ring_take(ring, buffers->record);
		if (record->header.type == PERF_RECORD_LOST)
			ring->lost += record->lost;
		ring->throttled |= record->header.type == PERF_RECORD_THROTTLE;
		if (record->header.type == PERF_RECORD_SAMPLE && read_sample(buffers, ring, sample))
			return true;
	}
	return false;
}

bool perf_buffers_next(struct perf_buffers *buffers, struct tracetool_pmc_sample *sample)
{
	if (!buffers->in_batch) {
		/* Pairs with the barrier in the kernel's perf_output_put_handle(). */
		vec_for_each(ring, &buffers->rings)
			ring->head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
		buffers->current = 0;
	}
	while (buffers->current < buffers->rings.count &&
	       !ring_next(buffers, &buffers->rings.at[buffers->current], sample))
		buffers->current++;
	buffers->in_batch = buffers->current < buffers->rings.count;
	return buffers->in_batch;
}

void perf_buffers_free(struct perf_buffers *buffers)
{
	rings_close(buffers);
	table_clear(&buffers->events);
	free(buffers->record);
	if (buffers->fd >= 0)
		close(buffers->fd);
}
