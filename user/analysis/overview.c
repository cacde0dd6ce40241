// SPDX-License-Identifier: MIT
#include "analysis/overview.h"

static struct overview_lane *lane_of(struct overview *overview, const struct stack_thread *thread)
{
	while (unlikely(overview->lanes.count <= thread->index))
		vec_push(&overview->lanes, (struct overview_lane){ 0 });
	overview->lanes.at[thread->index].thread = thread;
	return &overview->lanes.at[thread->index];
}

static void join(struct stretch *stretch, const struct stretch *next)
{
	stretch->mixed |= next->mixed || next->routine != stretch->routine;
	stretch->cut |= next->cut;
	if (next->longest > stretch->longest) {
		stretch->longest = next->longest;
		stretch->routine = next->routine;
	}
	stretch->end = next->end;
	stretch->calls += next->calls;
}

/* Gives the new number of @stretches, which have room for one more. */
static size_t add(struct stretch *stretches, size_t count, struct stretch next, u64 resolution)
{
	bool brief = next.end - next.start < resolution;
	struct stretch *last;

	while (brief && count && stretches[count - 1].level > next.level &&
	       stretches[count - 1].start >= next.start)
		count--;
	last = count ? &stretches[count - 1] : NULL;
	if (brief && last && last->level == next.level && last->end - last->start < resolution &&
	    next.start - last->end < resolution)
		join(last, &next);
	else
		stretches[count++] = next;
	return count;
}

static void coarsen(struct overview *overview)
{
	overview->resolution += overview->resolution / 2 + 2;
	overview->count = 0;
	vec_for_each(lane, &overview->lanes) {
		size_t kept = 0;

		vec_for_each(stretch, &lane->stretches)
			kept = add(lane->stretches.at, kept, *stretch, overview->resolution);
		overview->count += lane->stretches.count = kept;
	}
}

/* Many threads, or one deep stack, may leave too many at any resolution. */
static void make_room(struct overview *overview)
{
	const u64 coarsest = BIT(40);

	while (overview->count > overview->limit / 4 * 3 && overview->resolution < coarsest)
		coarsen(overview);
	overview->limit = max(overview->limit, overview->count + overview->count / 3);
}

static void take_slice(void *context, const struct slice *slice)
{
	struct overview *overview = context;
	struct overview_lane *lane = lane_of(overview, slice->thread);
	struct stretch stretch = { .routine = slice->routine,
				   .start = slice->start,
				   .end = slice->end,
				   .longest = slice->end - slice->start,
				   .level = slice->level,
				   .calls = 1,
				   .cut = slice->cut };
	size_t before = lane->stretches.count;

	(void)vec_reserve(&lane->stretches, 1);
	lane->stretches.count = add(lane->stretches.at, before, stretch, overview->resolution);
	overview->count += lane->stretches.count - before;
	if (unlikely(overview->count > overview->limit))
		make_room(overview);
}

static void take_gap(void *context, const struct stack_thread *thread, enum gap_reason reason)
{
	struct overview *overview = context;
	struct overview_lane *lane = lane_of(overview, thread);

	if (lane->gaps.count < OVERVIEW_GAPS_MAX)
		vec_push(&lane->gaps, (struct overview_gap){ thread->now, reason });
}

void overview_begin(struct overview *overview, struct stacks *stacks)
{
	*overview = (struct overview){ .limit = OVERVIEW_STRETCHES_MAX };
	stacks->take_slice = take_slice;
	stacks->take_gap = take_gap;
	stacks->context = overview;
}

void overview_free(struct overview *overview)
{
	vec_for_each(lane, &overview->lanes) {
		vec_free(&lane->stretches);
		vec_free(&lane->gaps);
	}
	vec_free(&overview->lanes);
}
