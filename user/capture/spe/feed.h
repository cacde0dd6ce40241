/* SPDX-License-Identifier: MIT */
/* The feed that records Arm's Statistical Profiling Extension, through perf_event_open(). */
#ifndef CAPTURE_SPE_FEED_H
#define CAPTURE_SPE_FEED_H

#include "capture/spe/events.h"

/* Takes a struct sampler_options that spe_prepare() has accepted. */
feed_open_fn spe_open;

#endif
