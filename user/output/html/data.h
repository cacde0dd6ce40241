/* SPDX-License-Identifier: MIT */
/* Builds the JSON that the scripts in page/ draw, limited so that a browser opens it quickly. */
#ifndef OUTPUT_HTML_DATA_H
#define OUTPUT_HTML_DATA_H

#include "analysis/results.h"
#include "analysis/stacks/closeups.h"
#include "analysis/stacks/crash.h"
#include "analysis/stacks/overview.h"
#include "output/disassembly/llvm.h"
#include "output/export/name_table.h"
#include "output/json.h"

#define NOT_LISTED (-1)

/* The analyses that the page needs besides the usual results. */
struct page_sources {
	struct overview overview;
	struct closeups closeups;
	struct crash crash; /* zeroed unless all of a flight recording is read */
	struct breakdowns breakdowns;
};

struct page_data {
	const struct page_sources *sources;
	const struct calls *calls;
	struct llvm *llvm;			   /* or NULL */
	VEC(const struct stack_function *) listed; /* sorted by self cost */
	s64 *numbers; /* each function's index in @listed, or NOT_LISTED */
	struct name_table images;
	VEC(const struct overview_lane *) lanes; /* busiest first */
	u64 origin, end;			 /* of the timeline, which shows @origin as zero */
	/* How many more instructions, and callers and callees of slowest calls, may be listed. */
	size_t rows_left, callers_left, callees_left;
};

json_t *page_to_json(const struct results *results, const struct page_sources *sources,
		     struct llvm *llvm);
/* A function's instructions and source. NULL if it has none, or there is no room for them. */
json_t *page_code(struct page_data *data, const struct function *flat);
/* As page_number(), for the function at @offset in @image. */
s64 page_number_at(const struct page_data *data, const struct image *image, u64 offset);

/* Sets the lanes and the origin, which the next three need. */
void page_choose_threads(struct page_data *data);
/* The slowest call of a function that has durations. */
json_t *page_slowest(struct page_data *data, const struct stack_function *function);
json_t *page_last_calls(const struct page_data *data, const struct stack_thread *thread);
/* Call it after each page_slowest(), whose calls it adds. */
void page_add_threads(const struct page_data *data, json_t *all);

/* NULL if the page has no trigger to show. */
json_t *page_trigger(const struct page_data *data);
/* Whether one of the trigger's innermost frames is between these offsets. */
bool page_stack_is_in(const struct page_data *data, const struct image *image, u64 start, u64 end);

static inline const struct crash *page_crash(const struct page_data *data)
{
	return data->sources->crash.trigger ? &data->sources->crash : NULL;
}

static inline s64 page_number(const struct page_data *data, const struct stack_function *function)
{
	return function && function->flat ?
		       data->numbers[function->flat - data->calls->functions->list.at] :
		       NOT_LISTED;
}

#endif
