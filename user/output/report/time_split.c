// SPDX-License-Identifier: MIT
/* Says where one call's time went, and what it slept for. */
#include "base/figures.h"
#include "output/columns.h"
#include "output/report/report.h"

static const struct {
	const char *key, *text;
} uses[TIME_USE_COUNT] = {
	[TIME_USER] = { "user", "user code" },
	[TIME_KERNEL] = { "kernel", "kernel code" },
	[TIME_INTERRUPTS] = { "interrupts", "interrupts" },
	[TIME_RUNNABLE] = { "runnable", "waiting for a CPU" },
	[TIME_ASLEEP] = { "sleep", "sleep" },
	[TIME_FILTERED] = { "filtered", "code outside the filter" },
};

static bool is_shown(const struct breakdown *call, enum time_use use)
{
	if (use == TIME_RUNNABLE || use == TIME_ASLEEP)
		return call->stacks->waits.recorded;
	return use != TIME_FILTERED || call->time.spent[use];
}

static bool has_split(const struct breakdown *call)
{
	return call && call->stacks->calls.unit == UNIT_NANOSECONDS && call->rows.at->duration;
}

static void add_uses(struct columns *columns, const void *context)
{
	const struct breakdown *call = context;

	cell(columns, "Share");
	cell(columns, "Nanoseconds");
	cell_last(columns, "Spent in");
	for (enum time_use use = 0; use < TIME_USE_COUNT; use++) {
		if (!is_shown(call, use))
			continue;
		cell_share(columns, call->time.spent[use], call->rows.at->duration);
		cell_count(columns, call->time.spent[use]);
		cell_last(columns, "%s", uses[use].text);
	}
}

static void write_sleep(FILE *out, const struct sleep *sleep)
{
	const struct wait *wait = &sleep->wait;

	fprintf(out, "It slept for %.3f ms", (double)(wait->woken - wait->start) / NS_PER_MS);
	if (wait->by_interrupt)
		fputs(", until an interrupt woke it", out);
	else if (wait->waker_tid != NO_TID)
		fprintf(out, ", until thread %d (%s) woke it", wait->waker_tid, wait->waker_name);
	fputs(", in:\n", out);
	for (size_t i = 0; i < min(sleep->depth, SLEEP_FRAMES_MAX); i++) {
		char *title __free(memory) = stack_function_title(sleep->stack[i]);

		fprintf(out, "  %s\n", title);
	}
	if (sleep->depth > SLEEP_FRAMES_MAX)
		fputs("  ...\n", out);
}

/* The longest sleep is always shown, and others as a callee would be. */
static size_t count_shown(const struct breakdown *call)
{
	size_t count = min(call->time.sleep_count, SLEEPS_KEPT);

	for (; count > 1; count--) {
		const struct wait *wait = &call->time.sleeps[count - 1].wait;

		if (percent(wait->woken - wait->start, call->rows.at->duration) >=
		    BREAKDOWN_PERCENT_MIN)
			break;
	}
	return count;
}

void time_split_write_text(FILE *out, const struct breakdown *call)
{
	if (!has_split(call))
		return;
	fputs("\nWhere its time went:\n", out);
	columns_write(out, add_uses, call);
	if (!call->stacks->waits.recorded)
		fputs("This input does not say when the thread was off its CPU, so that counts as kernel code or interrupts.\n"
		      "`tracetool capture` records it as root, with BPF.\n",
		      out);
	else if (call->stacks->waits.lost)
		fputs("Some of the scheduler's records were lost, so a wait may count as kernel code or interrupts.\n",
		      out);
	for (size_t i = 0; i < count_shown(call); i++)
		write_sleep(out, &call->time.sleeps[i]);
	if (call->time.sleep_count > count_shown(call))
		fprintf(out, "It also had " COUNT_FORMAT ".\n",
			COUNT_OF(call->time.sleep_count - count_shown(call), "shorter sleep"));
}

#if HAVE_JANSSON
#include "output/json.h"

static json_t *sleep_to_json(const struct breakdown *call, const struct sleep *sleep)
{
	const struct wait *wait = &sleep->wait;
	json_t *stack = json_array(), *waker = json_null();

	for (size_t i = 0; i < min(sleep->depth, SLEEP_FRAMES_MAX); i++)
		json_array_append_new(stack, json_take_text(stack_function_title(sleep->stack[i])));
	if (wait->waker_tid != NO_TID)
		waker = JSON_OBJECT({ "pid", json_id(wait->waker_pid) },
				    { "tid", json_id(wait->waker_tid) },
				    { "thread", json_text(wait->waker_name) });
	return JSON_OBJECT(
		{ "start", json_count(calls_trace_time(&call->stacks->calls, wait->start)) },
		{ "duration", json_count(wait->woken - wait->start) },
		{ "by_interrupt", json_boolean(wait->by_interrupt) }, { "waker", waker },
		{ "stack", stack });
}

json_t *time_split_to_json(const struct breakdown *call)
{
	json_t *object, *sleeps;

	if (!has_split(call))
		return NULL;
	object = json_object();
	sleeps = json_array();
	for (enum time_use use = 0; use < TIME_USE_COUNT; use++)
		JSON_EXTEND(object, { uses[use].key,
				      json_count_if(is_shown(call, use), call->time.spent[use]) });
	for (size_t i = 0; i < min(call->time.sleep_count, SLEEPS_KEPT); i++)
		json_array_append_new(sleeps, sleep_to_json(call, &call->time.sleeps[i]));
	return JSON_EXTEND(object, { "sleep_count", json_count(call->time.sleep_count) },
			   { "sleeps", sleeps },
			   { "partial", json_boolean(!call->stacks->waits.recorded ||
						     call->stacks->waits.lost) });
}
#endif
