/* SPDX-License-Identifier: MIT */
/* Translates between the records of a capture and the machine that they describe. */
#ifndef FORMAT_CHANGES_H
#define FORMAT_CHANGES_H

#include "format/record.h"
#include "image/machine.h"

/* Applies a NAME, FORK or EXEC record. */
void record_apply(const struct record *record, struct machine *machine);

/*
 * While recording, a machine's images have no contents, and are numbered as in the capture. @bytes
 * are copied, and may be NULL.
 */
struct mapping mapping_from_record(struct machine *machine, const struct ttr_map *map,
				   const u8 *bytes);

/* A MAP record, or with @bytes a CODE record. */
#define MAP_RECORD(time, map, bytes)                                                    \
	RECORD((bytes) ? TTR_CODE | TTR_REQUIRED : TTR_MAP, time, map, .tail = (bytes), \
	       .tail_size = (bytes) ? (map)->end - (map)->start : 0)

/* The part of @map from @start up to @end. */
static inline struct ttr_map map_part(const struct ttr_map *map, u64 start, u64 end)
{
	return (struct ttr_map){ start, end, map->offset + (start - map->start), map->pid,
				 map->image };
}

static inline struct ttr_map mapping_to_record(const struct mapping *mapping, s32 pid)
{
	return (struct ttr_map){ mapping->start, mapping->end, mapping->offset, pid,
				 mapping->image->number };
}

#endif
