/* SPDX-License-Identifier: MIT */
/* The analyses that most views of an input share, and the pass that feeds them. */
#ifndef ANALYSIS_RESULTS_H
#define ANALYSIS_RESULTS_H

#include "analysis/stacks/stacks.h"

/* Each level includes those before it. */
enum results_level {
	RESULTS_PROFILE,
	RESULTS_FUNCTIONS,
	RESULTS_CALLS, /* from the trace's call stacks, or else from the samples' call chains */
};

struct results {
	struct pass pass;
	struct losses losses;
	struct profile profile;
	struct functions functions;
	struct stacks stacks;
};

/* The caller may then set the members' options, and add other analyses to the pass. */
void results_init(struct results *results, struct input *input,
		  const struct decode_options *options);
/* Runs the pass. The results point into the input. */
int results_read(struct results *results, enum results_level level, struct error *err);
void results_free(struct results *results);

static inline bool results_have_profile(const struct results *results)
{
	return results->profile.instructions || results->profile.samples.event;
}

#endif
