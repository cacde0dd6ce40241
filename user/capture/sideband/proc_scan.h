/* SPDX-License-Identifier: MIT */
/* Reads from /proc the threads and mappings that the sideband has not reported. */
#ifndef CAPTURE_SIDEBAND_PROC_SCAN_H
#define CAPTURE_SIDEBAND_PROC_SCAN_H

#include "capture/timeline.h"

/* Call this after opening the sideband, so that no change is missed in between. */
int proc_scan_initial(const struct target *target, struct timeline *timeline, struct error *err);
/* Rescans all processes, or the target and its descendants, after sideband records were lost. */
void proc_scan_all(const struct target *target, struct timeline *timeline);

#endif
