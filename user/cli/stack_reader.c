// SPDX-License-Identifier: MIT
#include "cli/stack_reader.h"

#include "cli/progress.h"

int stack_reader_open(struct stack_reader *stack_reader, struct reader *reader, const char *path,
		      struct error *err)
{
	int ret = reader_open(reader, path, err);

	*stack_reader = (struct stack_reader){ .reader = reader };
	stacks_init(&stack_reader->stacks, ret ? NULL : &reader->input->clock);
	return ret;
}

int stack_reader_read(struct stack_reader *stack_reader, struct error *err)
{
	struct reader *reader = stack_reader->reader;
	struct profile *profile = &reader->profile;
	struct stacks *stacks = &stack_reader->stacks;
	int ret;

	if (!stack_reader->flat && !profile->observe) {
		profile->observe = stacks_add;
		profile->context = stacks;
		reader->decode_options.runs = true;
	}
	profile->in_order = profile->samples.keep_chains = !stack_reader->flat;
	ret = profile_build(profile, &reader->losses, reader->input, &reader->decode_options, err);
	progress_clear();
	if (ret)
		return ret;
	stacks_end(stacks);
	functions_from_profile(&stack_reader->functions, profile);
	if (stack_reader->flat)
		return 0;
	if (!stack_reader->functions.traced)
		calls_add_samples(&stacks->calls, &profile->samples);
	calls_finish(&stacks->calls, &stack_reader->functions);
	return 0;
}

void stack_reader_free(struct stack_reader *stack_reader)
{
	stacks_free(&stack_reader->stacks);
	functions_free(&stack_reader->functions);
}
