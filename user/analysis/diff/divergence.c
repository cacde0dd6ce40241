// SPDX-License-Identifier: MIT
/*
 * After a divergence, both runs go on in turn, stepping over calls, until one reaches a waypoint of
 * the same call that the other has passed. If both return first, the search goes on in the caller.
 */
#include "analysis/diff/divergence.h"

#define FIRST_SHOWN 5
#define EXPENSIVE_SHOWN 3
/* Going back is limited to the histories' length and this, so that the time stays linear. */
#define REREAD_ITEMS_MIN 1000000

/* Where each run first reached a site, in one search. */
struct visit {
	u64 search[RUNS];
	struct history_position at[RUNS];
};

struct comparer {
	struct thread_comparison *comparison;
	const struct step_table *steps;
	struct history_reader readers[RUNS];
	const struct path_step *last; /* the latest that both runs took */
	u64 after_last[RUNS];
	struct table places, visits;
	u64 search;
	s64 rereads_left;
};

struct site_visit {
	const struct site *site;
	struct visit visit;
};

static const struct sequence *sequence_of(const struct history_reader *reader, u32 item)
{
	return &reader->history->steps->sequences.at[item];
}

/* Returns the next step, or NULL at a gap or at the end. */
static const struct path_step *peek(struct history_reader *reader)
{
	u32 item;

	for (; (item = history_item(reader)) & ITEM_SKIPS; reader->at.item++)
		reader->at.instructions += item & ITEM_VALUE;
	if (!item || item & ITEM_LACKS)
		return NULL;
	return reader->history->steps->members
		.at[sequence_of(reader, item)->first + reader->at.member];
}

/* @step is what peek() gave. */
static void pass_step(struct history_reader *reader, const struct path_step *step)
{
	reader->at.instructions += step->instructions;
	if (++reader->at.member < sequence_of(reader, history_item(reader))->count)
		return;
	reader->at.member = 0;
	reader->at.item++;
}

/* Passes @step, and if that is a call, all up to its return. */
static void step_over(struct history_reader *reader, const struct path_step *step)
{
	pass_step(reader, step);
	for (s64 depth = step->descent; depth > 0 && (step = peek(reader));) {
		const struct sequence *sequence = sequence_of(reader, history_item(reader));

		if (!reader->at.member && depth + sequence->shallowest > 0) {
			depth += sequence->descent;
			reader->at.instructions += sequence->instructions;
			reader->at.item++;
		} else {
			depth += step->descent;
			pass_step(reader, step);
		}
	}
}

static void note_common(struct comparer *comparer, const struct path_step *step)
{
	comparer->last = step;
	for (int run = 0; run < RUNS; run++)
		comparer->after_last[run] = comparer->readers[run].at.instructions;
}

static void pass_equal_sequences(struct comparer *comparer)
{
	struct history_reader *a = &comparer->readers[0], *b = &comparer->readers[1];
	const struct sequence *sequence = NULL;
	u64 instructions = 0;
	u32 item;

	if (a->at.member || b->at.member)
		return;
	for (; (item = history_item(a)) - 1 < ITEM_VALUE && item == history_item(b);
	     a->at.item++, b->at.item++) {
		sequence = sequence_of(a, item);
		instructions += sequence->instructions;
	}
	a->at.instructions += instructions;
	b->at.instructions += instructions;
	if (sequence)
		note_common(comparer,
			    comparer->steps->members.at[sequence->first + sequence->count - 1]);
}

/* Moves the other run back to @step's site, if it has been there. */
static bool meets(struct comparer *comparer, int run, const struct path_step *step)
{
	struct visit *visit =
		&((struct site_visit *)table_get(&comparer->visits, &step->site))->visit;
	struct history_reader *other = &comparer->readers[!run];

	if (visit->search[!run] == comparer->search) {
		comparer->rereads_left -= other->at.item - visit->at[!run].item;
		other->at = visit->at[!run];
		return true;
	}
	if (visit->search[run] != comparer->search) {
		visit->search[run] = comparer->search;
		visit->at[run] = comparer->readers[run].at;
	}
	return false;
}

/* Returns false if a run has reached a gap or its end. */
static bool rejoin(struct comparer *comparer)
{
	bool returned[RUNS] = { true, true }, stopped[RUNS] = { false, false };

	while (!((returned[0] || stopped[0]) && (returned[1] || stopped[1]) &&
		 (stopped[0] || stopped[1]))) {
		if (returned[0] && returned[1]) {
			comparer->search++;
			returned[0] = returned[1] = false;
		}
		for (int run = 0; run < RUNS; run++) {
			const struct path_step *step =
				returned[run] ? NULL : peek(&comparer->readers[run]);

			stopped[run] = !step && !returned[run];
			if (!step)
				continue;
			if (meets(comparer, run, step))
				return true;
			step_over(&comparer->readers[run], step);
			returned[run] = step->descent < 0;
		}
	}
	return false;
}

/* Otherwise the run that left the loop could meet it again, in the next round of an outer loop. */
static void finish_loop(struct history_reader *reader, const struct site *latch)
{
	const struct path_step *step;

	while ((step = peek(reader)) && step->site->build == latch->build && step->descent >= 0 &&
	       step->site->offset >= latch->loop_start && step->site->offset <= latch->offset)
		step_over(reader, step);
}

/* The runs may come to the waypoint where they rejoin from different starts. */
static void add_straight_code(struct comparer *comparer, struct divergence *place)
{
	u32 a = peek(&comparer->readers[0])->instructions,
	    b = peek(&comparer->readers[1])->instructions;

	place->instructions[0] += a - min(a, b);
	place->instructions[1] += b - min(a, b);
}

/* The runs have just passed the last common step. @looping is the one that took it, if only one
 * did. */
static bool diverge(struct comparer *comparer, int looping)
{
	struct divergence *place = table_get(&comparer->places, &comparer->last->site);
	bool rejoined;

	for (int run = 0; run < RUNS && !place->count; run++) {
		place->position[run] = comparer->after_last[run];
		place->next[run] = peek(&comparer->readers[run]);
	}
	if (looping >= 0)
		finish_loop(&comparer->readers[looping], place->site);
	rejoined = rejoin(comparer);
	place->rejoined = rejoined && (place->rejoined || !place->count);
	place->count++;
	if (rejoined)
		add_straight_code(comparer, place);
	for (int run = 0; run < RUNS; run++) {
		struct history_reader *reader = &comparer->readers[run];
		const struct path_step *step;

		while (!rejoined && (step = peek(reader)))
			step_over(reader, step);
		place->instructions[run] += reader->at.instructions - comparer->after_last[run];
	}
	return rejoined;
}

static bool is_at_gap(struct comparer *comparer, int run)
{
	u32 item = peek(&comparer->readers[run]) ? 0 : history_item(&comparer->readers[run]);

	if (item && !comparer->comparison->has_gap)
		comparer->comparison->gap_reason = item & ITEM_VALUE;
	comparer->comparison->has_gap |= item;
	return item;
}

static bool is_either_at_gap(struct comparer *comparer)
{
	return is_at_gap(comparer, 0) || is_at_gap(comparer, 1);
}

/* Code that cannot be decoded is a gap in both runs, after which they may well agree. */
static bool cross_gaps(struct comparer *comparer)
{
	const struct path_step *next[RUNS];

	for (int run = 0; run < RUNS; run++) {
		while (is_at_gap(comparer, run))
			comparer->readers[run].at.item++;
		next[run] = peek(&comparer->readers[run]);
	}
	return next[0] && next[1] && next[0]->site == next[1]->site;
}

static enum comparison_end compare_steps(struct comparer *comparer)
{
	struct history_reader *a = &comparer->readers[0], *b = &comparer->readers[1];

	while (comparer->rereads_left >= 0) {
		const struct path_step *left, *right;
		int looping = -1;

		pass_equal_sequences(comparer);
		left = peek(a);
		right = peek(b);
		if (left && right && left->site == right->site) {
			pass_step(a, left);
			pass_step(b, right);
			note_common(comparer, left);
			if (left->taken == right->taken)
				continue;
			looping = right->taken;
		} else if (is_either_at_gap(comparer)) {
			if (!left && !right && cross_gaps(comparer))
				continue;
			return COMPARED_UNTIL_GAP;
		} else if (!left && !right) {
			return COMPARED_ALL;
		} else if (!comparer->last) {
			return COMPARED_NOTHING;
		}
		if (!diverge(comparer, looping))
			return is_either_at_gap(comparer) ? COMPARED_UNTIL_GAP :
							    COMPARED_UNTIL_APART;
	}
	return COMPARED_UNTIL_LIMIT;
}

static u64 cost_of(const struct divergence *place)
{
	return max(place->instructions[0], place->instructions[1]) -
	       min(place->instructions[0], place->instructions[1]);
}

static void choose_shown(struct thread_comparison *comparison, const struct table *places)
{
	VEC(u64) costs __free(vec) = { 0 };
	const struct divergence *place;
	size_t index = 0;
	u64 least;

	table_for_each(place, places)
		if (index++ >= FIRST_SHOWN)
			vec_push(&costs, cost_of(place));
	vec_sort(&costs, u64_order);
	least = costs.count > EXPENSIVE_SHOWN ? costs.at[costs.count - EXPENSIVE_SHOWN] : 0;
	table_for_each(place, places)
		if (comparison->shown.count < FIRST_SHOWN ||
		    (cost_of(place) >= least &&
		     comparison->shown.count < FIRST_SHOWN + EXPENSIVE_SHOWN))
			vec_push(&comparison->shown, *place);
	comparison->count = places->entries.count;
}

void compare_threads(struct thread_comparison *comparison, struct history histories[RUNS])
{
	struct comparer *comparer = xnew(struct comparer);

	comparer->comparison = comparison;
	comparer->steps = histories->steps;
	comparer->places = TABLE(struct divergence, site);
	comparer->visits = TABLE(struct site_visit, site);
	comparer->rereads_left = REREAD_ITEMS_MIN;
	for (int run = 0; run < RUNS; run++) {
		comparer->readers[run].history = &histories[run];
		comparer->readers[run].thread = comparison->threads[run];
		comparer->rereads_left += history_length(comparison->threads[run]);
	}
	comparison->end = compare_steps(comparer);
	memcpy(comparison->position, comparer->after_last, sizeof(comparison->position));
	choose_shown(comparison, &comparer->places);
	table_clear(&comparer->places);
	table_clear(&comparer->visits);
	free(comparer);
}

void thread_comparison_free(struct thread_comparison *comparison)
{
	vec_for_each(place, &comparison->shown)
		vec_free(&place->stack);
	vec_free(&comparison->shown);
}
