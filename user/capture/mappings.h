/* SPDX-License-Identifier: MIT */
/*
 * The timeline's writing of MAP and CODE records. @time_start is that of the segment that will
 * follow them, or its end if no mapping can have replaced code during it.
 */
#ifndef CAPTURE_MAPPINGS_H
#define CAPTURE_MAPPINGS_H

#include "capture/timeline.h"

void mappings_write(struct timeline *timeline, const struct change *change, u64 time_start);
/* Writes @map, and with @bytes a version of its code. It hides nothing that was there before. */
void mappings_put(struct timeline *timeline, u64 time, const struct ttr_map *map, const u8 *bytes);
/* Maps the placeholder for modified code over @part. */
void mappings_put_modified(struct timeline *timeline, u64 time, struct ttr_map part);
/* Maps the code again that is no longer hidden from a segment that begins at @time. */
void mappings_reveal(struct timeline *timeline, u64 time);
void mappings_forget(struct timeline *timeline, const struct change *change);

#endif
