// SPDX-License-Identifier: MIT
/* Which functions a report lists, and in what order. */
#include "output/report/report.h"

int report_add_rows(struct report *report, const char *name, struct error *err)
{
	size_t before = report->rows.count;

	vec_for_each(function, &report->results->functions.list)
		if (!name || function_matches(function, name))
			vec_push(&report->rows, function);
	if (name && report->rows.count == before)
		return functions_fail_unseen(&report->results->functions, name,
					     selection_narrows(&report->results->pass.selection),
					     err);
	return 0;
}

static u64 key_of(const struct report *report, const struct function *flat)
{
	const struct stack_function *function;

	if (report->order == ORDER_CYCLES)
		return flat->cycles;
	if (report->order == ORDER_CALLS)
		return flat->calls;
	function = report_stack_function(report, flat);
	return report->order == ORDER_TOTAL ? function->total : function->durations.greatest;
}

static int row_order(const void *left, const void *right, void *report)
{
	const struct function *a = *(void *const *)left, *b = *(void *const *)right;

	return compare(key_of(report, b), key_of(report, a)) ?: compare(a, b);
}

void report_sort_rows(struct report *report)
{
	if (report->order != ORDER_SELF && report->rows.count)
		qsort_r(report->rows.at, report->rows.count, sizeof(*report->rows.at), row_order,
			report);
}

struct outline report_outline(const struct report *report)
{
	struct table tops = TABLE_OF_KEYS(const struct function *);
	struct outline_options options = report->tree;
	struct outline outline;

	vec_for_each(function, &report->rows)
		table_add(&tops, function);
	options.tops = report->tree_from_rows ? &tops : NULL;
	outline = outline_of(report->calls, &options);
	table_clear(&tops);
	return outline;
}
