/* SPDX-License-Identifier: MIT */
/* Selects, sorts and writes the rows of `report`, as text or JSON. */
#ifndef OUTPUT_REPORT_REPORT_H
#define OUTPUT_REPORT_REPORT_H

#include <stdio.h>

#include "analysis/groups.h"
#include "analysis/results.h"
#include "analysis/stacks/crash.h"
#include "analysis/stacks/interrupts.h"
#include "analysis/stacks/outline.h"

enum report_view {
	VIEW_FUNCTIONS,
	VIEW_DURATIONS,
	VIEW_TREE,
	VIEW_CHOSEN, /* each with its callers and callees */
	VIEW_GROUPS,
};

enum report_order {
	ORDER_SELF,
	ORDER_TOTAL,
	ORDER_CALLS,
	ORDER_MAX,
	ORDER_CYCLES,
};

struct report {
	const struct results *results;
	const struct calls *calls;	     /* NULL if there are no stacks */
	const struct crash *crash;	     /* NULL unless the input is a flight recording */
	const struct breakdown *slow_call;   /* the call that fired the trigger, or NULL */
	const struct breakdowns *breakdowns; /* NULL if no call was watched */
	const struct groups *groups;	     /* NULL unless the view is VIEW_GROUPS */
	const struct interrupts *interrupts; /* NULL unless those are CPUs, and there are stacks */

	enum report_view view;
	enum report_order order;	   /* all but ORDER_SELF and ORDER_CYCLES need @calls */
	VEC(const struct function *) rows; /* the functions to list, in order */
	struct outline_options tree;
	bool tree_from_rows; /* it has only those functions and their callees */
};

/* Adds the functions that match @name, or all for NULL. It fails if none does. */
int report_add_rows(struct report *report, const char *name, struct error *err);
void report_sort_rows(struct report *report);

struct outline report_outline(const struct report *report);

void report_write_text(FILE *out, const struct report *report);
/* Only in builds with HAVE_JANSSON. */
void report_write_json(FILE *out, const struct report *report);

/* The rest is for the files that write its parts. */

struct columns;

const char *report_unit_words(enum time_unit unit);

/* Ends a row with the name of @function, indented by @depth. */
void cell_function(struct columns *columns, size_t depth, const struct stack_function *function);

/* The views that need call stacks, as text. */
void report_write_durations(FILE *out, const struct report *report);
void report_write_tree(FILE *out, const struct report *report);
void report_write_chosen(FILE *out, const struct report *report);

void report_write_groups(FILE *out, const struct report *report);
/* Returns an array, or NULL if there are no groups. Only in builds with HAVE_JANSSON. */
struct json_t *report_groups_to_json(const struct report *report);

void report_write_interrupts(FILE *out, const struct report *report);
/* Returns an array, or NULL if they were not asked for. Only in builds with HAVE_JANSSON. */
struct json_t *report_interrupts_to_json(const struct report *report);

/* Writes where one call spent its time, as a tree of its callees. */
void breakdown_write_text(FILE *out, const struct breakdown *breakdown, enum time_unit unit);
/* Returns an array, or NULL if @breakdown is NULL. Only in builds with HAVE_JANSSON. */
struct json_t *breakdown_to_json(const struct breakdown *breakdown);

/* Writes nothing, or returns NULL, if @call has no times. The latter needs HAVE_JANSSON. */
void time_split_write_text(FILE *out, const struct breakdown *call);
struct json_t *time_split_to_json(const struct breakdown *call);

/* Says why a flight recording was saved. @slow is the call that fired a duration trigger, or NULL.
 */
void crash_write_text(FILE *out, const struct crash *crash, const struct breakdown *slow);
/* Only for builds with HAVE_JANSSON. */
struct json_t *crash_to_json(const struct crash *crash, const struct breakdown *slow);

static inline const struct stack_function *report_stack_function(const struct report *report,
								 const struct function *flat)
{
	return report->calls->list.at[flat - report->results->functions.list.at];
}

/* The ID of the thread that the slowest call began on. */
static inline s32 report_slowest_tid(const struct report *report,
				     const struct stack_function *function)
{
	return stacks_slowest_starter(&report->results->stacks, function)->key.tid;
}

static inline const struct breakdown *report_slowest(const struct report *report,
						     const struct stack_function *function)
{
	return report->breakdowns ? breakdown_of_slowest(report->breakdowns, function) : NULL;
}

/* Only decoding in order tells which functions the cycles belong to. */
static inline bool report_has_cycles(const struct report *report)
{
	return report->results->profile.cycles && report->results->profile.places_cycles;
}

#endif
