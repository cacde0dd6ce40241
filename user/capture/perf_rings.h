/* SPDX-License-Identifier: MIT */
/*
 * One kind of perf event over a whole target. An event that children inherit can only be mapped if
 * it is bound to a CPU, so there is a ring for each CPU, which all the threads' events share.
 */
#ifndef CAPTURE_PERF_RINGS_H
#define CAPTURE_PERF_RINGS_H

#include "perf/abi.h"
#include "target/target.h"

struct perf_ring {
	s32 cpu;
	VEC(int) events;
	struct perf_event_mmap_page *control;
	const u8 *aux;
	u64 tail, head;	       /* as of the last refresh */
	u64 time, time_before; /* of the last two records */
	u64 lost;	       /* records that the kernel has reported as such */
	u64 lost_owed;	       /* as perf_ring_owes_lost() last counted them */
};

/* All zeros is closed. */
struct perf_rings {
	VEC(struct perf_ring) all;
	int fd; /* readable when a ring has passed its watermark */
	size_t size, aux_size;
	bool unmapped; /* the last failure was that of mapping a ring */
	u64 *record;   /* a copy, which does not wrap */
};

/* The sizes are those of each CPU's ring, and are powers of two. Software events have no AUX. */
void perf_rings_init(struct perf_rings *rings, size_t size, size_t aux_size);
/*
 * Opens the events of @cpu, disabled, or returns -1 with errno. What @attr says of its size,
 * enabling, inheritance and clock is replaced. Every record ends with its time.
 */
int perf_rings_add(struct perf_rings *rings, const struct perf_event_attr *attr,
		   const struct target *target, s32 cpu);
int perf_rings_fail_map(struct error *err);
/* Enables the events, unless the target's exec will. */
void perf_rings_start(struct perf_rings *rings, const struct target *target);
/* Of every event. Returns -1 with errno if one refuses. */
int perf_ring_ioctl(const struct perf_ring *ring, unsigned long request, const void *argument);

/* Whether any wait to be read. It takes no wake-up from a thread that polls. */
bool perf_ring_has_records(const struct perf_ring *ring);
/* Makes all that has been written so far the next batch. */
void perf_rings_refresh(struct perf_rings *rings);
/* The next record of the batch, valid until the next call; or NULL. */
void *perf_rings_next(struct perf_rings *rings, struct perf_ring *ring);
/* Extends the batch up to now. Returns whether a record may have found no room during it. */
bool perf_rings_was_full(const struct perf_rings *rings, struct perf_ring *ring);
/*
 * The kernel writes LOST only before a CPU's next record, which may never come. Returns whether
 * it has lost more since it was last asked, and moves the ring's times on as that record would.
 */
bool perf_ring_owes_lost(struct perf_ring *ring);
void perf_rings_close(struct perf_rings *rings);

#endif
