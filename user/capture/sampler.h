/* SPDX-License-Identifier: MIT */
/* The feed that records samples from performance counters. */
#ifndef CAPTURE_SAMPLER_H
#define CAPTURE_SAMPLER_H

#include "capture/feed.h"
#include "counters/library.h"

struct sampler_options {
	struct pmc_events events;
	enum tracetool_pmc_backend backend;
	u64 period; /* events between samples; zero to use @frequency */
	u64 frequency;
	bool callers, branches;
	u64 buffer_size;
	notice_fn *notice;
};

/* Takes a struct sampler_options. */
feed_open_fn sampler_open;

#endif
