// SPDX-License-Identifier: MIT
#include "counters/perf_buffers.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/sysinfo.h>
#include <time.h>

#define RING_SIZE_MIN (64 * KIB)
#define WAKES_PER_RING 4

struct sampled {
	u64 perf_id;
	u32 id;
	struct perf_event_attr attr;
};

int perf_buffers_init(struct perf_buffers *buffers, size_t size)
{
	*buffers = (struct perf_buffers){ .size = size, .events = TABLE(struct sampled, perf_id) };
	perf_rings_init(&buffers->rings, size, 0);
	return buffers->rings.fd < 0 ? -errno : 0;
}

/* Each ring belongs to an event that counts nothing, so that it outlasts any counter. */
static int rings_try(struct perf_rings *rings, int cpus)
{
	const struct perf_event_attr attr = {
		PERF_ATTR_DUMMY,  .disabled = 1,
		.use_clockid = 1, .clockid = CLOCK_MONOTONIC_RAW,
		.watermark = 1,	  .wakeup_watermark = rings->size / WAKES_PER_RING,
	};

	for (int cpu = 0; cpu < cpus; cpu++) {
		if (!perf_ring_open_event(rings, perf_rings_push(rings, cpu), &attr, getpid()))
			continue;
		while (rings->all.count)
			perf_rings_pop(rings);
		return rings->unmapped && errno == EPERM ? -ENOMEM : -errno;
	}
	return 0;
}

/* An unprivileged user may lock only so much memory. */
static int rings_open(struct perf_buffers *buffers)
{
	struct perf_rings *rings = &buffers->rings;
	int cpus = get_nprocs_conf(), ret;

	rings->size = buffers->size;
	while (rings->size > RING_SIZE_MIN && rings->size * cpus > buffers->size)
		rings->size /= 2;
	while ((ret = rings_try(rings, cpus)) == -ENOMEM && rings->size > RING_SIZE_MIN)
		rings->size /= 2;
	return ret;
}

int perf_buffers_add(struct perf_buffers *buffers, int fd, int cpu,
		     const struct perf_event_attr *attr, u32 id)
{
	struct sampled event = { .id = id, .attr = *attr };
	int ret = buffers->rings.all.count ? 0 : rings_open(buffers);

	if (ret || (size_t)cpu >= buffers->rings.all.count)
		return ret ?: -ENODEV;
	if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, buffers->rings.all.at[cpu].events.at[0]) ||
	    ioctl(fd, PERF_EVENT_IOC_ID, &event.perf_id))
		return -errno;
	*(struct sampled *)table_get(&buffers->events, &event) = event;
	return 0;
}

static size_t read_branches(const struct perf_sample *sample, struct tracetool_pmc_branch *to)
{
	struct branch_record from[PERF_BRANCHES_MAX];
	size_t count = perf_sample_branches(sample, from);

	_Static_assert(BRANCH_PREDICTED == TRACETOOL_PMC_PREDICTED &&
			       BRANCH_MISPREDICTED == TRACETOOL_PMC_MISPREDICTED,
		       "the flags are copied");
	for (size_t i = 0; i < count; i++)
		to[i] = (struct tracetool_pmc_branch){ from[i].from, from[i].to, from[i].cycles,
						       from[i].flags };
	return count;
}

static bool read_sample(struct perf_buffers *buffers, struct perf_ring *ring,
			const struct perf_event_header *header, struct tracetool_pmc_sample *sample)
{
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
		.branches = buffers->branches,
		.branch_count = read_branches(&from, buffers->branches),
	};
	ring->lost = 0;
	ring->throttled = false;
	return true;
}

static bool ring_next(struct perf_buffers *buffers, struct perf_ring *ring,
		      struct tracetool_pmc_sample *sample)
{
	for (const struct perf_event_header *header;
	     (header = perf_rings_next(&buffers->rings, ring));)
		if (header->type == PERF_RECORD_SAMPLE &&
		    read_sample(buffers, ring, header, sample))
			return true;
	return false;
}

bool perf_buffers_next(struct perf_buffers *buffers, struct tracetool_pmc_sample *sample)
{
	if (!buffers->in_batch) {
		perf_rings_refresh(&buffers->rings);
		buffers->current = 0;
	}
	while (buffers->current < buffers->rings.all.count &&
	       !ring_next(buffers, &buffers->rings.all.at[buffers->current], sample))
		buffers->current++;
	buffers->in_batch = buffers->current < buffers->rings.all.count;
	return buffers->in_batch;
}

void perf_buffers_free(struct perf_buffers *buffers)
{
	perf_rings_close(&buffers->rings);
	table_clear(&buffers->events);
}
