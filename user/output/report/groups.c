// SPDX-License-Identifier: MIT
/* The view of `report --by`. */
#include "output/columns.h"
#include "output/report/report.h"

static void add_heading(struct columns *columns, const char *measure)
{
	cell(columns, "Share");
	cell(columns, "%s", measure);
}

static void add_groups(struct columns *columns, const void *context)
{
	static const char *const nouns[] = { [BY_THREAD] = "Thread",
					     [BY_PROCESS] = "Process",
					     [BY_CPU] = "CPU",
					     [BY_IMAGE] = "Image" };
	const struct report *report = context;
	const struct functions *functions = &report->results->functions;
	bool has_cycles = report_has_cycles(report);

	if (has_cycles)
		add_heading(columns, "Cycles");
	if (functions->traced)
		add_heading(columns, "Instructions");
	if (functions->sampled)
		add_heading(columns, "Samples");
	cell_last(columns, "%s", nouns[report->groups->by]);
	vec_for_each(group, &report->groups->list) {
		char *name __free(memory) = group_name(report->groups, *group);

		if (has_cycles) {
			cell_share(columns, (*group)->cycles, functions->cycles);
			cell_count(columns, (*group)->cycles);
		}
		if (functions->traced) {
			cell_share(columns, (*group)->instructions, functions->instructions);
			cell_count(columns, (*group)->instructions);
		}
		if (functions->sampled) {
			cell_share(columns, (*group)->samples.period,
				   functions->sampled->total.period);
			cell_count(columns, (*group)->samples.count);
		}
		cell_last(columns, "%s", name);
	}
}

void report_write_groups(FILE *out, const struct report *report)
{
	fputc('\n', out);
	columns_write(out, add_groups, report);
	report_write_interrupts(out, report);
}

#if HAVE_JANSSON
#include "output/json.h"

static json_t *group_to_json(const struct report *report, const struct group *group)
{
	const struct functions *functions = &report->results->functions;
	enum grouping by = report->groups->by;
	s32 pid = group->thread ? group->thread->pid : NO_TID;

	return JSON_OBJECT(
		{ "name", json_take_text(group_name(report->groups, group)) },
		{ "tid", by == BY_THREAD ? json_id(group->key.tid) : NULL },
		{ "pid", by == BY_THREAD || by == BY_PROCESS ? json_id(pid) : NULL },
		{ "cpu", by == BY_CPU ? json_id(group->key.tid) : NULL },
		{ "instructions", json_count_if(functions->traced, group->instructions) },
		{ "cycles", json_count_if(report_has_cycles(report), group->cycles) },
		{ "samples", json_count_if(functions->sampled, group->samples.count) },
		{ "period", json_count_if(functions->sampled, group->samples.period) });
}

json_t *report_groups_to_json(const struct report *report)
{
	if (!report->groups)
		return NULL;
	return JSON_ARRAY(group, &report->groups->list, group_to_json(report, *group));
}
#endif
