/* SPDX-License-Identifier: MIT */
/* A feed of the periods for which the target's threads are off their CPUs. */
#ifndef CAPTURE_SIDEBAND_WAITS_H
#define CAPTURE_SIDEBAND_WAITS_H

#include "capture/feed.h"

/* Only in builds with HAVE_BPF. If the kernel refuses, the feed is empty, and reports say so. */
feed_open_fn waits_open;

#endif
