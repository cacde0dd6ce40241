/* SPDX-License-Identifier: MIT */
/*
 * The kernel's walk of the stack cannot tell whether the sampled function has saved its link
 * register. So on AArch64 it may skip that function's caller, and on PowerPC it may add a false
 * one. This corrects the chain by the function's unwind table.
 */
#ifndef ANALYSIS_LEAF_CALLERS_H
#define ANALYSIS_LEAF_CALLERS_H

#include "input/input.h"

typedef VEC(u64) call_chain; /* return addresses, innermost first */

/* A zeroed struct is ready. */
struct leaf_callers {
	struct table images;
	call_chain chain;
};

/* Returns the sample's true callers, which are valid until the next call. */
const call_chain *leaf_callers_correct(struct leaf_callers *callers, const struct input *input,
				       const struct sample *sample);
void leaf_callers_free(struct leaf_callers *callers);

#endif
