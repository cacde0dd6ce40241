/* SPDX-License-Identifier: MIT */
/*
 * Notices code that is mapped where other code was. If that happens within a segment, its trace
 * there may be of either, so the addresses are hidden until the segment is over.
 */
#ifndef CAPTURE_OVERLAPS_H
#define CAPTURE_OVERLAPS_H

#include "base/table.h"
#include "format/ttr.h"

typedef VEC(struct ttr_map) map_list;

struct overlaps {
	struct table processes;
	VEC(struct process_code *) hiding;
};

void overlaps_init(struct overlaps *overlaps);
/*
 * Notes that @map holds code. If it was made @within a segment, adds to @hidden the parts of it
 * that replace other code.
 */
void overlaps_map(struct overlaps *overlaps, const struct ttr_map *map, bool within,
		  map_list *hidden);
void overlaps_fork(struct overlaps *overlaps, const struct ttr_fork *fork);
void overlaps_exec(struct overlaps *overlaps, s32 pid);
void overlaps_exit(struct overlaps *overlaps, s32 pid);
/* Adds to @shown what is really mapped at the hidden addresses, which are then hidden no more. */
void overlaps_reveal(struct overlaps *overlaps, map_list *shown);
void overlaps_free(struct overlaps *overlaps);

#endif
