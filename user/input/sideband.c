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

struct sample *sample_copy(const struct sample *sample)
{
	struct sample *copy = allocated(malloc(sample_size(sample)));

	*copy = *sample;
	copy->callers = memcpy(copy + 1, sample->callers, sample_size(sample) - sizeof(*sample));
	return copy;
}
