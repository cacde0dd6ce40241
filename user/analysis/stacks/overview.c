// SPDX-License-Identifier: MIT
#include "analysis/stacks/overview.h"

static struct overview_lane *lane_of(struct overview *overview, const struct stack_thread *thread)
{
	struct overview_lane *lane = vec_grow_to(&overview->lanes, thread->index);

	lane->thread = thread;
	return lane;
}

static inline void join(struct box *box, const struct box *next)
{
	box->mixed |= next->mixed | (next->function != box->function);
	box->cut |= next->cut;
	box->function = next->longest > box->longest ? next->function : box->function;
	box->longest = max(box->longest, next->longest);
	box->end = next->end;
	box->calls += next->calls;
}

/* Adds @next to @boxes, which have room for it. Returns their new number. */
static __always_inline size_t add(struct box *boxes, size_t count, const struct box *next,
				  u64 resolution)
{
	if (next->end - next->start < resolution) {
		struct box *last;

		while (count && boxes[count - 1].level > next->level &&
		       boxes[count - 1].start >= next->start)
			count--;
		last = count ? &boxes[count - 1] : NULL;
		if (last && last->level == next->level && last->end - last->start < resolution &&
		    next->start - last->end < resolution) {
			join(last, next);
			return count;
		}
	}
	boxes[count] = *next;
	return count + 1;
}

static void coarsen(struct overview *overview)
{
	overview->resolution += overview->resolution / 2 + 2;
	overview->count = 0;
	vec_for_each(lane, &overview->lanes) {
		size_t kept = 0;

		vec_for_each(box, &lane->boxes)
			kept = add(lane->boxes.at, kept, box, overview->resolution);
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

static void add_slice(struct overview *overview, const struct slice *slice)
{
	struct overview_lane *lane = lane_of(overview, slice->thread);
	struct box box = box_of(slice);
	size_t before = lane->boxes.count;

	(void)vec_reserve(&lane->boxes, 1);
	lane->boxes.count = add(lane->boxes.at, before, &box, overview->resolution);
	overview->count += lane->boxes.count - before;
	if (unlikely(overview->count > overview->limit))
		make_room(overview);
}

/*
 * Most slices are callees of a brief one, which would remove their boxes at once. They come just
 * before it, so a backward pass finds them without branching.
 */
static void take_slices(void *context, const struct slice *slices, size_t count)
{
	struct overview *overview = context;
	const struct slice *kept[SLICE_BATCH];
	const struct stack_thread *thread = NULL;
	s64 level = 0; /* of the last that was kept, if it is brief */
	size_t kept_count = 0;

	for (const struct slice *slice = slices + count; slice-- > slices;) {
		bool brief = slice->end - slice->start < overview->resolution;
		bool keep = (slice->thread != thread) | (slice->level <= level) | slice->cut;
		s64 new_level = (brief & !slice->cut) ? slice->level : INT64_MAX;

		kept[kept_count] = slice;
		kept_count += keep;
		thread = slice->thread;
		level ^= (level ^ new_level) & -(s64)keep;
	}
	while (kept_count)
		add_slice(overview, kept[--kept_count]);
}

static void take_gap(void *context, const struct stack_thread *thread, enum gap_reason reason)
{
	struct overview *overview = context;
	struct overview_lane *lane = lane_of(overview, thread);

	if (lane->gaps.count < OVERVIEW_GAPS_MAX)
		vec_push(&lane->gaps, (struct overview_gap){ thread->now, reason });
}

static int longest_first(const void *left, const void *right)
{
	const struct overview_wait *a = left, *b = right;

	return compare(b->end - b->start, a->end - a->start) ?: compare(a->start, b->start);
}

static void drop_short_waits(struct overview_lane *lane)
{
	vec_sort(&lane->waits, longest_first);
	lane->waits.count = min(lane->waits.count, OVERVIEW_WAITS_MAX);
}

static void add_wait(struct overview_lane *lane, struct overview_wait wait)
{
	if (wait.end > wait.start)
		vec_push(&lane->waits, wait);
	if (lane->waits.count / 2 == OVERVIEW_WAITS_MAX)
		drop_short_waits(lane);
}

static void take_wait(void *overview, const struct stack_thread *thread, const struct wait *wait)
{
	add_wait(lane_of(overview, thread),
		 (struct overview_wait){ wait->start, wait->woken, false });
	add_wait(lane_of(overview, thread), (struct overview_wait){ wait->woken, wait->end, true });
}

void overview_begin(struct overview *overview, struct stacks *stacks)
{
	*overview = (struct overview){ .limit = OVERVIEW_BOXES_MAX };
	stacks_listen(stacks, (struct stack_listener){ NULL, take_slices, take_gap, overview,
						       .patient = true, .take_wait = take_wait });
}

void overview_finish(struct overview *overview)
{
	vec_for_each(lane, &overview->lanes) {
		const struct stack_thread *thread = lane->thread;

		drop_short_waits(lane);
		/* The stacks tell of a gap only if the thread runs again. */
		if (lane->boxes.count && thread->lost && vec_last(&lane->boxes)->end == thread->now)
			take_gap(overview, thread, thread->reason);
	}
}

void overview_free(struct overview *overview)
{
	vec_for_each(lane, &overview->lanes) {
		vec_free(&lane->boxes);
		vec_free(&lane->gaps);
		vec_free(&lane->waits);
	}
	vec_free(&overview->lanes);
}
