// SPDX-License-Identifier: MIT
#include "output/counters/stat.h"
#include "base/figures.h"

#define HEADER                                                                                \
	"time,cpu,tid,thread,event,count,state,counted_percent,value,unit,runs,stddev,ratio," \
	"ratio_unit\n"

/* Escapes a field that starts like a formula, so that a spreadsheet does not evaluate it. */
static void print_text(FILE *out, const char *text)
{
	bool formula = *text && strchr("=+-@", *text), quoted = formula || strpbrk(text, ",\"");

	fprintf(out, "%s%s", quoted ? "\"" : "", formula ? "'" : "");
	for (; *text; text++)
		fprintf(out, *text == '"' ? "\"%c" : "%c", *text);
	fputs(quoted ? "\"," : ",", out);
}

static void print_place(FILE *out, const struct counts *counts, const struct counts_place *place)
{
	if (place == &counts->total) {
		fputs(",,,", out);
		return;
	}
	fprintf(out, counts->view == COUNTS_PER_CPU ? "%d,," : ",%d,", place->id);
	print_text(out, place->name);
}

static void print_figure(FILE *out, const struct pmc_event *event, const struct figure *figure)
{
	const char *state = figure_state_name(figure_state(figure));

	print_text(out, event->name);
	if (!figure_is_known(figure)) {
		fprintf(out, ",%s,,,,,,", state);
		return;
	}
	fprintf(out, "%" PRIu64 ",%s,%.2f,%.15g,", figure_count(figure), state,
		percent_strict(figure->running, figure->enabled),
		(double)figure->count.mean * event->scale);
	print_text(out, event->unit);
	fprintf(out, "%u,", figure->count.count);
	if (figure->count.count > 1)
		fprintf(out, "%.6g", spread_deviation(&figure->count));
	fputc(',', out);
}

static void print_rows(FILE *out, const struct counts *counts, const struct counts_place *place,
		       const char *time)
{
	for (size_t i = 0; i < counts->events->list.count; i++) {
		struct ratio ratio = counts_ratio(counts, place, i);

		if (!place->events[i].present)
			continue;
		fprintf(out, "%s,", time);
		print_place(out, counts, place);
		print_figure(out, &counts->events->list.at[i], &place->events[i]);
		if (ratio.unit)
			fprintf(out, "%.6g,%s%s\n", ratio.value, ratio.unit,
				ratio.estimated ? " (estimated)" : "");
		else
			fputs(",\n", out);
	}
}

static void print_counts(struct stat_writer *writer, const struct counts *counts, const char *time)
{
	if (!writer->begun)
		fputs(HEADER, writer->out);
	writer->begun = true;
	vec_for_each(place, &counts->places)
		print_rows(writer->out, counts, place, time);
	print_rows(writer->out, counts, &counts->total, time);
}

static void write_interval(struct stat_writer *writer, const struct counts *counts, u64 time)
{
	char *text = xasprintf("%.6f", seconds_of(time));

	print_counts(writer, counts, text);
	free(text);
}

static void write_totals(struct stat_writer *writer, const struct counts *counts)
{
	print_counts(writer, counts, "");
}

const struct stat_format stat_csv = { write_interval, write_totals };
