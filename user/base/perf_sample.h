/* SPDX-License-Identifier: MIT */
/* PERF_RECORD_SAMPLE, as the kernel writes it to a ring and perf copies it to a file. */
#ifndef BASE_PERF_SAMPLE_H
#define BASE_PERF_SAMPLE_H

#include "base/perf_abi.h"

/* The outer frames of a deeper chain are dropped. The kernel's own limit is 127 by default. */
#define PERF_CALLERS_MAX 1024

/* What the record lacks is zero, or -1 for an ID. */
struct perf_sample {
	u64 address, time, period;
	s32 pid, tid, cpu;
	const u8 *chain; /* in the record */
	size_t chain_length;
};

/* @body follows the header. False if it is too short for what @attr says that it holds. */
bool perf_sample_parse(const struct perf_event_attr *attr, const u8 *body, size_t size,
		       struct perf_sample *sample);
/* The chain's return addresses, innermost first. Returns how many. */
size_t perf_sample_callers(const struct perf_sample *sample, u64 callers[PERF_CALLERS_MAX]);

#endif
