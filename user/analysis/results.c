// SPDX-License-Identifier: MIT
#include "analysis/results.h"

void results_init(struct results *results, struct input *input,
		  const struct decode_options *options)
{
	*results = (struct results){ .pass = { input, options, .losses = &results->losses,
					       .stacks = &results->stacks } };
	stacks_init(&results->stacks, &input->clock, &input->executor);
}

/* A part may hold a function and not the call that shows where it starts. The stacks see both. */
static void learn_entries(struct profile *profile, const struct stacks *stacks)
{
	const struct stack_function *function;

	table_for_each(function, &stacks->calls.stack_functions.table)
		if (function->called && !function->symbol)
			vec_push(&profile->entries,
				 (struct code_site){ function->image, function->start });
}

int results_read(struct results *results, enum results_level level, struct error *err)
{
	struct profile *profile = &results->profile;
	struct stacks *stacks = &results->stacks;

	/* Otherwise the cycles of many ranges come as one sum, which a selection cannot split. */
	if (selection_needs_decoding(&results->pass.selection))
		profile->places_cycles |= input_counts_cycles(results->pass.input);
	profile_attach(profile, &results->pass);
	profile->samples.keep_chains = results->pass.follows_stacks = level >= RESULTS_CALLS;
	if (pass_run(&results->pass, err) || profile_finish(profile, &results->losses, err))
		return -1;
	if (selection_narrows(&results->pass.selection))
		learn_entries(profile, stacks);
	if (level >= RESULTS_FUNCTIONS)
		functions_from_profile(&results->functions, profile);
	if (level >= RESULTS_CALLS) {
		stacks->waits.recorded = results->pass.input->has_waits && !stacks->clock->adrift;
		stacks_end(stacks);
		if (!results->functions.traced)
			calls_add_samples(&stacks->calls, &profile->samples);
		calls_finish(&stacks->calls, &results->functions);
	}
	return 0;
}

void results_free(struct results *results)
{
	stacks_free(&results->stacks);
	functions_free(&results->functions);
	profile_free(&results->profile);
	losses_free(&results->losses);
	*results = (struct results){ 0 };
}
