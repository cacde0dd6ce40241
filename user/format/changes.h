/* SPDX-License-Identifier: MIT */
/* Translates between the records of a capture and the machine that they describe. */
#ifndef FORMAT_CHANGES_H
#define FORMAT_CHANGES_H

#include "format/record.h"
#include "image/machine.h"

/* Applies a NAME, FORK or EXEC record. */
void record_apply(const struct record *record, struct machine *machine);

/* While recording, a machine's images have no contents, and are numbered as in the capture. */
struct mapping mapping_from_record(struct machine *machine, const struct ttr_map *map);

static inline struct ttr_map mapping_to_record(const struct mapping *mapping, s32 pid)
{
	return (struct ttr_map){ mapping->start, mapping->end, mapping->offset, pid,
				 mapping->image->number };
}

#endif
