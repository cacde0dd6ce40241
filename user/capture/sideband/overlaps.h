/* SPDX-License-Identifier: MIT */
/*
 * Notices code that is mapped where other code was. If that happens within a segment, its trace
 * there may be of either, so the addresses are hidden until the segment is over.
 */
#ifndef CAPTURE_SIDEBAND_OVERLAPS_H
#define CAPTURE_SIDEBAND_OVERLAPS_H

#include "base/table.h"
#include "capture/sideband/map_list.h"

typedef VEC(s32) pid_list;

struct overlaps {
	struct table processes;
	VEC(struct process_code *) hiding;
	size_t processes_kept; /* when those that had exited were last forgotten */
};

void overlaps_init(struct overlaps *overlaps);
/*
 * Notes that @map holds code, and returns whether it replaces other code. If it was made within a
 * segment, at a @time that is not zero, adds to @hidden the parts of it that do.
 */
bool overlaps_map(struct overlaps *overlaps, const struct ttr_map *map, u64 time, map_list *hidden);
/* Notes that @map holds code, all of which is to be shown only from @time. */
void overlaps_withhold(struct overlaps *overlaps, const struct ttr_map *map, u64 time);
/* Adds to @parts the code that is at the addresses of @map: in its process, or if none, in any. */
void overlaps_find(const struct overlaps *overlaps, const struct ttr_map *map, map_list *parts);
void overlaps_fork(struct overlaps *overlaps, const struct ttr_fork *fork);
void overlaps_exec(struct overlaps *overlaps, s32 pid);
void overlaps_exit(struct overlaps *overlaps, s32 pid);
/* The processes that have threads, for vec_free(). */
pid_list overlaps_live(const struct overlaps *overlaps);
/* Forgets all code, and adds to @emptied the processes that had any. */
void overlaps_forget(struct overlaps *overlaps, pid_list *emptied);
/*
 * For an exec within a segment: the old program's code stays beside the new until it is revealed.
 * Returns false if there is none.
 */
bool overlaps_defer_exec(struct overlaps *overlaps, s32 pid, u64 time);
/*
 * For processes that have hidden nothing since @time: adds to @emptied those with a deferred exec,
 * and to @shown what must be mapped after that for the file to say what is really there.
 */
void overlaps_reveal(struct overlaps *overlaps, u64 time, pid_list *emptied, map_list *shown);
void overlaps_free(struct overlaps *overlaps);

#endif
