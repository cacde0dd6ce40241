// SPDX-License-Identifier: MIT
#include "analysis/stacks/overview.h"

static struct overview_lane *lane_of(struct overview *overview, const struct stack_thread *thread)
{
	struct overview_lane *lane = vec_grow_to(&overview->lanes, thread->index);

	lane->thread = thread;
	return lane;
}

static void join(struct box *box, const struct box *next)
{
	box->mixed |= next->mixed || next->function != box->function;
	box->cut |= next->cut;
	if (next->longest > box->longest) {
		box->longest = next->longest;
		box->function = next->function;
	}
	box->end = next->end;
	box->calls += next->calls;
}

/* Returns the new number of @boxes, which must have room for one more. */
static size_t add(struct box *boxes, size_t count, struct box next, u64 resolution)
{
	bool brief = next.end - next.start < resolution;
	struct box *last;

	while (brief && count && boxes[count - 1].level > next.level &&
	       boxes[count - 1].start >= next.start)
		count--;
	last = count ? &boxes[count - 1] : NULL;
	if (brief && last && last->level == next.level && last->end - last->start < resolution &&
	    next.start - last->end < resolution)
		join(last, &next);
	else
		boxes[count++] = next;
	return count;
}

static void coarsen(struct overview *overview)
{
	overview->resolution += overview->resolution / 2 + 2;
	overview->count = 0;
	vec_for_each(lane, &overview->lanes) {
		size_t kept = 0;

		vec_for_each(box, &lane->boxes)
			kept = add(lane->boxes.at, kept, *box, overview->resolution);
		overview->count += lane->boxes.count = kept;
	}
}

/* With many threads or one deep stack, there may be too many boxes at any resolution. */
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
	struct box box = { .function = slice->function,
			   .start = slice->start,
			   .end = slice->end,
			   .longest = slice->end - slice->start,
			   .level = slice->level,
			   .calls = slice->counted,
			   .cut = slice->cut };
	size_t before = lane->boxes.count;

	(void)vec_reserve(&lane->boxes, 1);
	lane->boxes.count = add(lane->boxes.at, before, box, overview->resolution);
	overview->count += lane->boxes.count - before;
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
	*overview = (struct overview){ .limit = OVERVIEW_BOXES_MAX };
	vec_push(&stacks->listeners,
		 (struct stack_listener){ NULL, take_slice, take_gap, overview });
}

void overview_free(struct overview *overview)
{
	vec_for_each(lane, &overview->lanes) {
		vec_free(&lane->boxes);
		vec_free(&lane->gaps);
	}
	vec_free(&overview->lanes);
}
