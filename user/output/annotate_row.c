// SPDX-License-Identifier: MIT
#include "output/annotate_row.h"

#include <stdarg.h>

#include "output/figures.h"

#define PERCENT_WIDTH ((int)strlen("100.00%"))

void paint(const struct listing *listing, const char *colour, const char *format, ...)
{
	va_list args;

	if (colour && listing->colour)
		fprintf(listing->out, "\033[%sm", colour);
	va_start(args, format);
	vfprintf(listing->out, format, args);
	va_end(args);
	if (colour && listing->colour)
		fputs("\033[m", listing->out);
}

/* Bold red, yellow and green. */
static const char *heat(u64 value, u64 peak)
{
	static const struct {
		double percent;
		const char *colour;
	} steps[] = { { 50, "1;31" }, { 10, "33" }, { 1, "32" } };

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		if (percent(value, peak) >= steps[i].percent)
			return steps[i].colour;
	return COLOUR_NONE;
}

const char *line_colour(const struct columns *columns, const struct annotated *line)
{
	if (!columns->count)
		return heat(line->samples.period, columns->peaks.period);
	return line->count ? heat(line->count, columns->peaks.count) : COLOUR_IDLE;
}

struct peaks peaks_of(const struct functions *functions)
{
	struct peaks peaks = { 0 };

	vec_for_each(function, &functions->list) {
		for (size_t i = 0; i < function->span_count; i++) {
			peaks.count = max(peaks.count, function->spans[i].executed);
			peaks.cycles = max(peaks.cycles, function->spans[i].cycles);
		}
		for (size_t i = 0; i < function->hit_count; i++)
			peaks.period = max(peaks.period, function->hits[i].samples.period);
	}
	return peaks;
}

static int width_for(const char *title, u64 largest, unsigned int base)
{
	return max(digit_count(largest, base), (int)strlen(title));
}

void columns_plan(struct columns *columns)
{
	const struct listing *listing = columns->listing;
	const struct function *function = columns->function;

	if (listing->functions->traced) {
		columns->count = width_for("Count", function->instructions, 10);
		columns->taken = PERCENT_WIDTH;
	}
	if (listing->functions->cycles)
		columns->cycles = width_for("Cycles", function->cycles, 10);
	if (listing->functions->sampled) {
		columns->samples = width_for("Samples", function->samples.count, 10);
		columns->share = PERCENT_WIDTH;
	}
	columns->address =
		width_for("Address", function->address + function->end - function->start, 16);
	columns->arrows = (struct arrows){ .function = function,
					   .ran_only = listing->abridged && columns->count,
					   .unicode = listing->unicode };
	arrows_plan(&columns->arrows);
}

void columns_free(struct columns *columns)
{
	arrows_free(&columns->arrows);
}

static void write_cell(const struct columns *columns, int width, const char *colour,
		       const char *text)
{
	if (width)
		paint(columns->listing, *text ? colour : COLOUR_NONE, "%*s  ", width, text);
}

/* Zero is left blank. */
static void write_number(const struct columns *columns, int width, u64 value, const char *colour)
{
	if (width && value)
		paint(columns->listing, colour, "%*" PRIu64 "  ", width, value);
	else
		write_cell(columns, width, COLOUR_NONE, "");
}

static void write_percent(const struct columns *columns, int width, u64 part, u64 whole,
			  const char *colour)
{
	if (width && whole)
		paint(columns->listing, colour, "%*.2f%%  ", width - 1,
		      percent_strict(part, whole));
	else
		write_cell(columns, width, COLOUR_NONE, "");
}

void columns_write_titles(const struct columns *columns)
{
	write_cell(columns, columns->count, COLOUR_NONE, "Count");
	write_cell(columns, columns->taken, COLOUR_NONE, "Taken");
	write_cell(columns, columns->cycles, COLOUR_NONE, "Cycles");
	write_cell(columns, columns->samples, COLOUR_NONE, "Samples");
	write_cell(columns, columns->share, COLOUR_NONE, "Share");
	fprintf(columns->listing->out, "%*s  Instruction\n",
		arrows_width(&columns->arrows) + columns->address, "Address");
}

static void write_figures(const struct columns *columns, const struct annotated *line)
{
	const char *sampled = heat(line->samples.period, columns->peaks.period);
	bool forks = line->insn.conditional && line->insn.kind != INSN_NONE;

	if (line->count || line->data)
		write_number(columns, columns->count, line->count, line_colour(columns, line));
	else
		write_cell(columns, columns->count, COLOUR_IDLE, "-");
	write_percent(columns, columns->taken, line->taken, forks ? line->count : 0, COLOUR_NONE);
	write_number(columns, columns->cycles, line->cycles,
		     heat(line->cycles, columns->peaks.cycles));
	write_number(columns, columns->samples, line->samples.count, sampled);
	write_percent(columns, columns->share, line->samples.period,
		      line->samples.count ? columns->function->samples.period : 0, sampled);
}

void columns_write_line(struct columns *columns, const struct annotated *line)
{
	write_figures(columns, line);
	arrows_write(&columns->arrows, columns->listing->out, line->offset,
		     line->offset + line->insn.size, line);
}

void columns_write_fold(struct columns *columns, u64 start, u64 end)
{
	write_figures(columns, &(struct annotated){ 0 });
	arrows_write(&columns->arrows, columns->listing->out, start, end, NULL);
}

void columns_write_blank(struct columns *columns, u64 offset)
{
	write_figures(columns, &(struct annotated){ .data = true });
	arrows_write(&columns->arrows, columns->listing->out, offset, offset, NULL);
}
