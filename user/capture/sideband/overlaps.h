/* SPDX-License-Identifier: MIT */
/*
 * Detects code that is mapped over other code. If that happens during a segment, trace at those
 * addresses could belong to either, so they are hidden from the decoder until the segment ends.
 */
#ifndef CAPTURE_SIDEBAND_OVERLAPS_H
#define CAPTURE_SIDEBAND_OVERLAPS_H

#include "base/procfs.h"
#include "format/changes.h"

typedef VEC(struct ttr_map) map_list;

struct overlaps {
	/* It has only code. A process is shown what the capture's records so far give it. */
	struct machine *machine;
	struct table hiding; /* the processes that are shown something other than their mappings */
};

void overlaps_init(struct overlaps *overlaps);
/*
 * Records that @map holds code, and returns whether it replaces other code. @time is nonzero if it
 * was mapped during a segment, and then the parts that replace code are added to @hidden.
 */
bool overlaps_map(struct overlaps *overlaps, const struct ttr_map *map, u64 time, map_list *hidden);
/* Records that @map holds code, and hides nothing. Here and below, @bytes may be NULL. */
void overlaps_put(struct overlaps *overlaps, const struct ttr_map *map, const u8 *bytes);
/* Records that @map holds code, and hides all of it until @time. */
void overlaps_withhold(struct overlaps *overlaps, const struct ttr_map *map, const u8 *bytes,
		       u64 time);
/* Returns the bytes of a part that was found here, until the next change; or NULL. */
const u8 *overlaps_bytes(const struct overlaps *overlaps, const struct ttr_map *part);
/* Records that any code which is written at @map's addresses is a version of its image. */
void overlaps_identify(struct overlaps *overlaps, const struct ttr_map *map);
/* Adds to @parts what was recorded so at @map's addresses, in its process or @everywhere. */
void overlaps_find_identities(const struct overlaps *overlaps, const struct ttr_map *map,
			      bool everywhere, map_list *parts);
/* Adds to @parts the code at @map's addresses in its process, or in every one for TTR_NONE. */
void overlaps_find(const struct overlaps *overlaps, const struct ttr_map *map, map_list *parts);
void overlaps_fork(struct overlaps *overlaps, const struct ttr_fork *fork);
void overlaps_exec(struct overlaps *overlaps, s32 pid);
/* Returns whether @thread was the last of its process. */
bool overlaps_exit(struct overlaps *overlaps, struct ttr_thread thread, u64 time);
/* Returns the processes that still have threads. Free the list with vec_free(). */
id_list overlaps_live(const struct overlaps *overlaps);
/* Forgets all code, and adds to @emptied the processes that had any. */
void overlaps_forget(struct overlaps *overlaps, id_list *emptied);
/*
 * Handles an exec during a segment: the old program's code stays mapped beside the new until
 * overlaps_reveal(). Returns false if the process had no code.
 */
bool overlaps_defer_exec(struct overlaps *overlaps, s32 pid, u64 time);
/*
 * Stops hiding code in the processes that have hidden none since @time. The caller must write an
 * EXEC for each process in @emptied, and then a MAP for each mapping in @shown.
 */
void overlaps_reveal(struct overlaps *overlaps, u64 time, id_list *emptied, map_list *shown);
void overlaps_free(struct overlaps *overlaps);

#endif
