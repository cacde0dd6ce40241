/* SPDX-License-Identifier: MIT */
/* Finds a sample's callers in its copy of the user's stack, as `--call-graph dwarf` records it. */
#ifndef INPUT_PERF_UNWIND_H
#define INPUT_PERF_UNWIND_H

#include "image/machine.h"
#include "perf/sample.h"

/* A zeroed struct unwinds nothing. */
struct perf_unwinder {
	const struct unwind_abi *abi;
	struct table images;
};

/* @arch is as uname has it. Fails, with the reason, if its stacks cannot be unwound. */
int perf_unwinder_init(struct perf_unwinder *unwinder, const char *arch, struct error *err);
void perf_unwinder_free(struct perf_unwinder *unwinder);

/* Appends the user's frames to the *@count @callers in the kernel. False if it stopped short. */
bool perf_unwind(struct perf_unwinder *unwinder, const struct perf_event_attr *attr,
		 const struct perf_sample *sample, bool in_kernel, const struct space *space,
		 u64 callers[PERF_CALLERS_MAX], size_t *count);

#endif
