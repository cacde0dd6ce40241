// SPDX-License-Identifier: MIT
#include "output/annotate/margin.h"

#include <stdarg.h>

#include "base/figures.h"
#include "output/annotate/sampled_branches.h"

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

const char *line_colour(const struct margin *margin, const struct annotated *line)
{
	if (!margin->count)
		return heat(line->samples.period, margin->peaks.period);
	return line->count ? heat(line->count, margin->peaks.count) : COLOUR_IDLE;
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

void margin_plan(struct margin *margin)
{
	const struct listing *listing = margin->listing;
	const struct function *function = margin->function;

	if (listing->functions->traced) {
		margin->count = width_for("Count", function->instructions, 10);
		margin->taken = PERCENT_WIDTH;
	}
	if (listing->functions->cycles)
		margin->cycles = width_for("Cycles", function->cycles, 10);
	if (listing->functions->sampled) {
		margin->samples = width_for("Samples", function->samples.count, 10);
		margin->share = PERCENT_WIDTH;
	}
	for (int i = 0; listing->functions->operations && i < OPERATION_FIGURE_COUNT; i++)
		margin->operations[i] =
			width_for(operation_figure_title(i), function->samples.count, 10);
	margin->address =
		width_for("Address", function->address + function->end - function->start, 16);
	margin->arrows = (struct arrows){ .function = function,
					  .ran_only = listing->abridged && margin->count,
					  .unicode = listing->unicode };
	arrows_plan(&margin->arrows);
}

void margin_free(struct margin *margin)
{
	arrows_free(&margin->arrows);
}

static void write_cell(const struct margin *margin, int width, const char *colour, const char *text)
{
	if (width)
		paint(margin->listing, *text ? colour : COLOUR_NONE, "%*s  ", width, text);
}

/* Zero is left blank. */
static void write_number(const struct margin *margin, int width, u64 value, const char *colour)
{
	if (width && value)
		paint(margin->listing, colour, "%*" PRIu64 "  ", width, value);
	else
		write_cell(margin, width, COLOUR_NONE, "");
}

static void write_percent(const struct margin *margin, int width, u64 part, u64 whole,
			  const char *colour)
{
	if (width && whole)
		paint(margin->listing, colour, "%*.2f%%  ", width - 1, percent_strict(part, whole));
	else
		write_cell(margin, width, COLOUR_NONE, "");
}

void margin_write_titles(const struct margin *margin)
{
	write_cell(margin, margin->count, COLOUR_NONE, "Count");
	write_cell(margin, margin->taken, COLOUR_NONE, "Taken");
	write_cell(margin, margin->cycles, COLOUR_NONE, "Cycles");
	sampled_branches_write_titles(margin->listing, margin->function);
	write_cell(margin, margin->samples, COLOUR_NONE, "Samples");
	write_cell(margin, margin->share, COLOUR_NONE, "Share");
	for (int i = 0; i < OPERATION_FIGURE_COUNT; i++)
		write_cell(margin, margin->operations[i], COLOUR_NONE, operation_figure_title(i));
	fprintf(margin->listing->out, "%*s  Instruction\n",
		arrows_width(&margin->arrows) + margin->address, "Address");
}

static struct operation_counts operations_of(const struct margin *margin,
					     const struct annotated *line)
{
	const struct operations *operations = margin->listing->functions->operations;
	const struct code_site start = { margin->function->binary->image, line->offset };

	if (!operations || !line->samples.count)
		return (struct operation_counts){ 0 };
	return operations_of_code(operations, start, line->offset + line->insn.size);
}

static void write_operations(const struct margin *margin, const struct annotated *line)
{
	struct operation_counts counts = operations_of(margin, line);

	for (int i = 0; i < OPERATION_FIGURE_COUNT; i++)
		write_cell(margin, margin->operations[i], COLOUR_NONE,
			   operation_figure(&counts, i).text);
}

void margin_write_sources(const struct margin *margin, const struct annotated *line)
{
	struct operation_counts counts = operations_of(margin, line);
	struct operation_text sources = operation_sources(&counts);

	if (*sources.text)
		fprintf(margin->listing->out, "  // from %s", sources.text);
}

static void write_figures(const struct margin *margin, const struct annotated *line)
{
	const char *sampled = heat(line->samples.period, margin->peaks.period);

	if (line->count || line->data)
		write_number(margin, margin->count, line->count, line_colour(margin, line));
	else
		write_cell(margin, margin->count, COLOUR_IDLE, "-");
	write_percent(margin, margin->taken, line->taken, annotated_forks(line) ? line->count : 0,
		      COLOUR_NONE);
	write_number(margin, margin->cycles, line->cycles,
		     heat(line->cycles, margin->peaks.cycles));
	sampled_branches_write_cells(margin->listing, margin->function, line);
	write_number(margin, margin->samples, line->samples.count, sampled);
	write_percent(margin, margin->share, line->samples.period,
		      line->samples.count ? margin->function->samples.period : 0, sampled);
	if (margin->listing->functions->operations)
		write_operations(margin, line);
}

void margin_write_line(struct margin *margin, const struct annotated *line)
{
	write_figures(margin, line);
	arrows_write(&margin->arrows, margin->listing->out, line->offset,
		     line->offset + line->insn.size, line);
}

void margin_write_fold(struct margin *margin, u64 start, u64 end)
{
	write_figures(margin, &(struct annotated){ 0 });
	arrows_write(&margin->arrows, margin->listing->out, start, end, NULL);
}

void margin_write_blank(struct margin *margin, u64 offset)
{
	write_figures(margin, &(struct annotated){ .data = true });
	arrows_write(&margin->arrows, margin->listing->out, offset, offset, NULL);
}
