/* SPDX-License-Identifier: MIT */
/*
 * Maps the rings that perf events write to, and reads their records. An inherited event can
 * only be mapped if it is bound to a CPU, so each CPU has a ring that all the threads share.
 */
#ifndef PERF_RINGS_H
#define PERF_RINGS_H

#include "base/vec.h"
#include "perf/records.h"

struct perf_ring {
	s32 cpu;
	VEC(int) events;
	struct perf_event_mmap_page *control;
	const u8 *aux;
	u64 tail, head;	       /* as of the last refresh */
	u64 time, time_before; /* of the last two records, if each ends with its time */
	u64 lost;	       /* the total of the LOST records read so far */
	u64 lost_polled;       /* the total that perf_ring_poll_lost() last read from the events */
	bool throttled;	       /* a THROTTLE record was read */
};

/* A zeroed structure is closed. */
struct perf_rings {
	VEC(struct perf_ring) all;
	int fd; /* readable when a ring has passed its watermark */
	size_t size, aux_size;
	bool unmapped; /* the last failure was in mmap() */
	u64 *record;   /* a contiguous copy of the last record */
};

/* The sizes are those of each CPU's ring, and are powers of two. Software events have no AUX. */
void perf_rings_init(struct perf_rings *rings, size_t size, size_t aux_size);
/* Adds a ring for @cpu, with no events yet. */
struct perf_ring *perf_rings_push(struct perf_rings *rings, s32 cpu);
/* Closes and removes the last ring. It leaves errno alone. */
void perf_rings_pop(struct perf_rings *rings);
/* Opens an event on thread @tid that writes to @ring. Returns -1 with errno set if it fails. */
int perf_ring_open_event(struct perf_rings *rings, struct perf_ring *ring,
			 const struct perf_event_attr *attr, s32 tid);
/* Calls ioctl() on each of the ring's events. Returns -1 with errno set if one fails. */
int perf_ring_ioctl(const struct perf_ring *ring, unsigned long request, const void *argument);

/* Whether there are unread records. It does not consume a polling thread's wake-up. */
bool perf_ring_has_records(const struct perf_ring *ring);
/* Starts a new batch, of all the records that have been written so far. */
void perf_rings_refresh(struct perf_rings *rings);
/* Returns the batch's next record, valid until the next call, or NULL. */
void *perf_rings_next(struct perf_rings *rings, struct perf_ring *ring);
/* Extends the batch up to now. Returns whether the ring may have overflowed during it. */
bool perf_rings_was_full(const struct perf_rings *rings, struct perf_ring *ring);
/*
 * The kernel only writes a LOST record before a CPU's next record, which may never come. This reads
 * the events' lost counts instead, and returns whether they show a new loss. It advances the ring's
 * times as a LOST record would.
 */
bool perf_ring_poll_lost(struct perf_ring *ring);
void perf_rings_close(struct perf_rings *rings);

#endif
