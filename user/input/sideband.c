// SPDX-License-Identifier: MIT
#include "input/sideband.h"

#include "base/text.h"

bool sampled_names_add(sampled_names *names, const char *name, size_t length)
{
	if (names->count == SAMPLED_EVENTS_MAX)
		return false;
	vec_push(names, text_clean(allocated(strndup(name, min(length, SAMPLED_NAME_MAX)))));
	return true;
}

struct sample *sample_copy_to(struct sample *copy, const struct sample *sample)
{
	u64 *callers = (u64 *)(copy + 1);
	struct branch_record *branches = (struct branch_record *)(callers + sample->caller_count);

	*copy = *sample;
	copy->callers = callers;
	copy->branches = branches;
	if (sample->caller_count)
		memcpy(callers, sample->callers, sample->caller_count * sizeof(*callers));
	if (sample->branch_count)
		memcpy(branches, sample->branches, sample->branch_count * sizeof(*branches));
	if (sample->operation)
		copy->operation =
			memcpy((u8 *)copy + sample_size(sample) - sizeof(*sample->operation),
			       sample->operation, sizeof(*sample->operation));
	return copy;
}

struct sample *sample_copy(const struct sample *sample)
{
	return sample_copy_to(allocated(malloc(sample_size(sample))), sample);
}
