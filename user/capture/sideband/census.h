/* SPDX-License-Identifier: MIT */
/* The threads and mappings that were there before the sideband began to report, from /proc. */
#ifndef CAPTURE_SIDEBAND_CENSUS_H
#define CAPTURE_SIDEBAND_CENSUS_H

#include "capture/timeline.h"

/* Call it once the sideband is open, so that nothing falls between the two. */
int census_take(const struct target *target, struct timeline *timeline, struct error *err);
/* After a loss: of all processes, or of the target and those that still descend from it. */
void census_retake(const struct target *target, struct timeline *timeline);

#endif
