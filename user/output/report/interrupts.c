// SPDX-License-Identifier: MIT
/* The interrupts in `report --by cpu`. */
#include "output/columns.h"
#include "output/report/report.h"

static const char *kind_name(const struct interrupt *interrupt)
{
	return interrupt->key.soft ? "softirq" : "irq";
}

static void add_interrupt(struct columns *columns, const struct calls *calls,
			  const struct interrupt *interrupt)
{
	char start[TIME_TEXT_MAX];

	if (interrupt->key.cpu == NO_CPU)
		cell(columns, "-");
	else
		cell_count(columns, interrupt->key.cpu);
	cell(columns, "%s", kind_name(interrupt));
	cell_count(columns, interrupt->count);
	if (interrupt->timed) {
		cell_count(columns, interrupt->total);
		cell(columns, "%" PRIu64 "%s", interrupt->longest,
		     interrupt->timed < interrupt->count ? "+" : "");
	} else {
		cell(columns, "-");
		cell(columns, "-");
	}
	/* An instruction count locates nothing without its thread. */
	if (calls->unit != UNIT_INSTRUCTIONS)
		cell(columns, "%s",
		     interrupt->timed ? calls_time_text(calls, interrupt->longest_start, start) :
					"-");
	cell_function(columns, 0, interrupt->key.handler);
}

static void add_interrupts(struct columns *columns, const void *context)
{
	static const char *const heading[] = { "CPU", "Kind", "Count", "Total", "Longest" };
	const struct report *report = context;

	for (size_t i = 0; i < ARRAY_SIZE(heading); i++)
		cell(columns, "%s", heading[i]);
	if (report->calls->unit != UNIT_INSTRUCTIONS)
		cell(columns, "Longest at");
	cell_last(columns, "Handler");
	vec_for_each(interrupt, &report->interrupts->list)
		add_interrupt(columns, report->calls, *interrupt);
}

void report_write_interrupts(FILE *out, const struct report *report)
{
	if (!report->interrupts || !report->interrupts->list.count)
		return;
	fprintf(out,
		"\nInterrupts, in %s. + marks a row with calls that were not traced whole.\n\n",
		report_unit_words(report->calls->unit));
	columns_write(out, add_interrupts, report);
}

#if HAVE_JANSSON
#include "output/json.h"

static json_t *interrupt_to_json(const struct calls *calls, const struct interrupt *interrupt)
{
	const struct stack_function *handler = interrupt->key.handler;
	bool located = interrupt->timed && calls->unit != UNIT_INSTRUCTIONS;

	return JSON_OBJECT(
		{ "cpu", json_id(interrupt->key.cpu) }, { "kind", json_text(kind_name(interrupt)) },
		{ "name", json_take_text(stack_function_title(handler)) },
		{ "count", json_count(interrupt->count) },
		{ "timed", json_count(interrupt->timed) },
		{ "total", json_count_if(interrupt->timed, interrupt->total) },
		{ "max", json_count_if(interrupt->timed, interrupt->longest) },
		{ "max_start",
		  json_count_if(located, calls_trace_time(calls, interrupt->longest_start)) });
}

json_t *report_interrupts_to_json(const struct report *report)
{
	if (!report->interrupts)
		return NULL;
	return JSON_ARRAY(interrupt, &report->interrupts->list,
			  interrupt_to_json(report->calls, *interrupt));
}
#endif
