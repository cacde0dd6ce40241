// SPDX-License-Identifier: MIT
#include "output/counters/stat.h"
#include "base/figures.h"

#define FIGURE_SIZE 48
#define COUNT_WIDTH 18

/* Groups the digits with commas, whatever the locale. */
static void format_grouped(char text[FIGURE_SIZE], u64 value)
{
	char digits[sizeof("18446744073709551615")];
	int left = snprintf(digits, sizeof(digits), "%" PRIu64, value);

	for (const char *digit = digits; left--; digit++) {
		*text++ = *digit;
		if (left && left % 3 == 0)
			*text++ = ',';
	}
	*text = '\0';
}

static void print_count(FILE *out, const struct pmc_event *event, const struct figure *figure)
{
	enum figure_state state = figure_state(figure);
	char text[1 + FIGURE_SIZE] = "~", *number = text + (state == FIGURE_MULTIPLEXED);

	if (!figure_is_known(figure))
		strcpy(text, "<not counted>");
	else if (event->scale == 1 && (figure->count.count == 1 || figure->count.mean >= 100))
		format_grouped(number, figure_count(figure));
	else
		snprintf(number, FIGURE_SIZE, "%.3f", (double)figure->count.mean * event->scale);
	fprintf(out, "%*s", COUNT_WIDTH, text);
}

static void print_ratio(FILE *out, struct ratio ratio)
{
	static const char prefixes[] = "kMGTPE";
	char text[FIGURE_SIZE];
	int steps = 0;

	for (; ratio.value >= 10000 && prefixes[steps]; steps++)
		ratio.value /= 1000;
	snprintf(text, sizeof(text), "%s%.2f%.*s", ratio.estimated ? "~" : "", ratio.value,
		 steps > 0, prefixes + max(steps - 1, 0));
	fprintf(out, " %10s %s", text, ratio.unit);
}

static void print_spread(FILE *out, const struct spread *spread)
{
	if (spread->count > 1)
		fprintf(out, "  (+- %.2f%%)",
			spread->mean > 0 ? 100 * spread_deviation(spread) / (double)spread->mean :
					   0);
}

static void print_remark(FILE *out, const struct figure *figure)
{
	enum figure_state state = figure_state(figure);

	if (state == FIGURE_MULTIPLEXED)
		fprintf(out, "  (multiplexed: counted for %.2f%% of the time)",
			percent_strict(figure->running, figure->enabled));
	else if (state == FIGURE_UNSCHEDULED)
		fputs("  (never scheduled: no hardware counter was free for it)", out);
	else if (state == FIGURE_NOT_RUN)
		fputs("  (the target did not run)", out);
}

static void print_place(FILE *out, const struct counts *counts, const struct counts_place *place,
			const char *lead)
{
	int name_width = 0, unit_width = 0;

	vec_for_each(event, &counts->events->list) {
		name_width = max(name_width, (int)strlen(event->name));
		unit_width = max(unit_width, (int)strlen(event->unit));
	}
	for (size_t i = 0; i < counts->events->list.count; i++) {
		const struct pmc_event *event = &counts->events->list.at[i];
		struct ratio ratio = counts_ratio(counts, place, i);

		if (!place->events[i].present)
			continue;
		fputs(lead, out);
		print_count(out, event, &place->events[i]);
		fprintf(out, " %-*s %-*s", unit_width, event->unit, name_width, event->name);
		if (ratio.unit)
			print_ratio(out, ratio);
		print_spread(out, &place->events[i].count);
		print_remark(out, &place->events[i]);
		fputc('\n', out);
	}
}

static void print_places(FILE *out, const struct counts *counts, const char *time)
{
	int width = counts->view == COUNTS_PER_THREAD ? 24 : counts->view == COUNTS_PER_CPU ? 8 : 0;
	char label[FIGURE_SIZE], lead[2 * FIGURE_SIZE];

	vec_for_each(place, &counts->places) {
		if (counts->view == COUNTS_PER_CPU)
			snprintf(label, sizeof(label), "CPU%d", place->id);
		else
			snprintf(label, sizeof(label), "%s-%d", place->name, place->id);
		snprintf(lead, sizeof(lead), "%s%-*s", time, width, label);
		print_place(out, counts, place, lead);
	}
	snprintf(lead, sizeof(lead), "%s%-*s", time, width, width ? "total" : "");
	print_place(out, counts, &counts->total, lead);
}

static void write_interval(struct stat_writer *writer, const struct counts *counts, u64 time)
{
	char text[FIGURE_SIZE];

	snprintf(text, sizeof(text), "%10.3f s  ", seconds_of(time));
	print_places(writer->out, counts, text);
}

static void write_totals(struct stat_writer *writer, const struct counts *counts)
{
	FILE *out = writer->out;

	fprintf(out, "\nCounts of %s", writer->subject);
	if (counts->elapsed.count > 1)
		fprintf(out, ", as the mean of %u runs (+- their standard deviation)",
			counts->elapsed.count);
	fputs(":\n\n", out);
	print_places(out, counts, "");
	fprintf(out, "\n%*.6f s elapsed", COUNT_WIDTH, seconds_of(counts->elapsed.mean));
	print_spread(out, &counts->elapsed);
	fputc('\n', out);
	fflush(out);
}

const struct stat_format stat_text = { write_interval, write_totals };
