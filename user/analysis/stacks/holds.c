// SPDX-License-Identifier: MIT
#include "analysis/stacks/holds.h"

struct hold {
	u64 time;
	u64 total; /* the length of this hold and all earlier ones */
};

void holds_add(struct holds *holds, u64 time, u64 length)
{
	holds->total += length;
	vec_push(&holds->list, (struct hold){ time, holds->total });
}

u64 holds_trace_time(const struct holds *holds, u64 time)
{
	size_t before = vec_partition(&holds->list, hold, hold->time <= time);

	return time + (before ? holds->list.at[before - 1].total : 0);
}

void holds_free(struct holds *holds)
{
	vec_free(&holds->list);
}
