/* SPDX-License-Identifier: MIT */
/* Stores generated and patched code as versions over time, each with only the words that changed.
 */
#ifndef CAPTURE_VERSIONS_H
#define CAPTURE_VERSIONS_H

#include "capture/timeline.h"

/* Writes a TTR_CODE change, which must be among the timeline's pending ones. */
void versions_write(struct timeline *timeline, const struct change *change);
/* Whether such a change was copied, with no other mapping of its addresses in between. */
bool versions_copy_holds(const struct timeline *timeline, const struct change *change);
/* Notes where a TTR_MAP change puts shared memory, if it does. */
void versions_share(struct timeline *timeline, const struct change *change);
/* Returns @part as anonymous memory. */
struct ttr_map versions_anonymous(struct timeline *timeline, u64 time, struct ttr_map part);

#endif
