/* SPDX-License-Identifier: MIT */
/*
 * An AArch64 function without a stack frame returns through the link register, so a walk of frame
 * pointers skips its caller. This finds that caller for a sample.
 */
#ifndef ANALYSIS_LEAF_CALLERS_H
#define ANALYSIS_LEAF_CALLERS_H

#include "input/input.h"

/* A zeroed struct is ready. */
struct leaf_callers {
	struct table images;
};

struct skipped_caller {
	u64 address;  /* a return address; or zero if none was skipped */
	size_t index; /* it belongs before this one of the sample's callers */
};

struct skipped_caller leaf_callers_find(struct leaf_callers *callers, const struct input *input,
					const struct sample *sample);
void leaf_callers_free(struct leaf_callers *callers);

#endif
