// SPDX-License-Identifier: MIT
#include "output/counters/stat.h"

#if HAVE_JANSSON
#include "output/json.h"

static json_t *spread_json(const struct spread *spread, double scale)
{
	if (spread->count < 2)
		return NULL;
	return JSON_OBJECT({ "runs", json_count(spread->count) },
			   { "mean", json_real((double)spread->mean * scale) },
			   { "stddev", json_real(spread_deviation(spread) * scale) },
			   { "min", json_real((double)spread->least * scale) },
			   { "max", json_real((double)spread->most * scale) });
}

static json_t *ratio_json(struct ratio ratio)
{
	if (!ratio.unit)
		return NULL;
	return JSON_OBJECT({ "value", json_real(ratio.value) }, { "unit", json_text(ratio.unit) },
			   { "estimated", json_boolean(ratio.estimated) });
}

static json_t *figure_json(const struct counts *counts, const struct counts_place *place,
			   size_t index)
{
	const struct pmc_event *event = &counts->events->list.at[index];
	const struct figure *figure = &place->events[index];
	bool known = figure_is_known(figure), scaled = known && event->scale != 1;
	bool estimated = figure_state(figure) == FIGURE_MULTIPLEXED;

	return JSON_OBJECT(
		{ "name", json_text(event->name) },
		{ "count", known ? json_count(figure_count(figure)) : json_null() },
		{ "state", json_text(figure_state_name(figure_state(figure))) },
		{ "estimated", json_boolean(estimated) },
		{ "raw_count", estimated ? json_count(figure->raw) : NULL },
		{ "time_enabled", json_count(figure->enabled) },
		{ "time_running", json_count(figure->running) },
		{ "value", scaled ? json_real((double)figure->count.mean * event->scale) : NULL },
		{ "unit", *event->unit ? json_text(event->unit) : NULL },
		{ "spread", spread_json(&figure->count, 1) },
		{ "ratio", ratio_json(counts_ratio(counts, place, index)) });
}

static json_t *events_json(const struct counts *counts, const struct counts_place *place)
{
	json_t *events = json_array();

	for (size_t i = 0; i < counts->events->list.count; i++)
		if (place->events[i].present)
			json_array_append_new(events, figure_json(counts, place, i));
	return events;
}

/* Adds the counts to @object. */
static json_t *with_counts(json_t *object, const struct counts *counts)
{
	bool cpus = counts->view == COUNTS_PER_CPU;
	json_t *places =
		counts->view == COUNTS_TOTAL ?
			NULL :
			JSON_ARRAY(place, &counts->places,
				   JSON_OBJECT({ cpus ? "cpu" : "tid", json_integer(place->id) },
					       { "name", cpus ? NULL : json_text(place->name) },
					       { "events", events_json(counts, place) }));

	return JSON_EXTEND(object, { "elapsed", json_real(seconds_of(counts->elapsed.mean)) },
			   { "events", events_json(counts, &counts->total) },
			   { cpus ? "cpus" : "threads", places });
}

static void write_interval(struct stat_writer *writer, const struct counts *counts, u64 time)
{
	writer->intervals = writer->intervals ?: json_array();
	json_array_append_new(
		writer->intervals,
		with_counts(JSON_OBJECT({ "time", json_real(seconds_of(time)) }), counts));
}

static void write_totals(struct stat_writer *writer, const struct counts *counts)
{
	json_t *object =
		with_counts(JSON_OBJECT({ "version", json_integer(JSON_FORMAT_VERSION) },
					{ "backend", json_text(writer->backend) },
					{ "target", json_text(writer->subject) },
					{ "runs", json_count(counts->elapsed.count) },
					{ "elapsed_spread",
					  spread_json(&counts->elapsed, 1.0 / NS_PER_SECOND) }),
			    counts);

	JSON_EXTEND(object, { "intervals", writer->intervals });
	json_dumpf(object, writer->out, JSON_REAL_PRECISION(12));
	fputc('\n', writer->out);
	json_decref(object);
}

const struct stat_format stat_json = { write_interval, write_totals };
#endif
