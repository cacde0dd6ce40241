// SPDX-License-Identifier: MIT
#include "output/annotate.h"
#include "output/figures.h"

/* An abridged listing folds more lines than this that never ran, and more targets than this. */
#define IDLE_SHOWN_MAX 8
#define TARGETS_SHOWN_MAX 8

#define TAKEN_WIDTH ((int)sizeof("100.00%") - 1)

struct printer {
	const struct listing *listing;
	const struct function *function;
	FILE *out;
	int count_width, address_width;
	/* Lines that never ran are held until it is known how many there are in a row. */
	struct annotated idle[IDLE_SHOWN_MAX];
	u64 idle_count;
};

static void write_name(FILE *out, const struct location *location)
{
	if (location->name && location->within)
		fprintf(out, " <%s+0x%" PRIx64 ">", location->name, location->within);
	else if (location->name)
		fprintf(out, " <%s>", location->name);
}

/* A line that stands under the instructions' text. */
static void write_indent(const struct printer *printer)
{
	fprintf(printer->out, "%*s",
		printer->count_width + TAKEN_WIDTH + printer->address_width + 6, "");
}

static void write_link(const struct printer *printer, const struct link *link, int width)
{
	struct location target = link_target(link);

	write_indent(printer);
	fprintf(printer->out, "  %*" PRIu64 " to 0x%" PRIx64, width, link->count, target.address);
	write_name(printer->out, &target);
	if (target.image && target.image != printer->function->binary->image)
		fprintf(printer->out, " in %s", basename(target.image->name));
	fputc('\n', printer->out);
}

static void write_links(const struct printer *printer, const struct annotated *line)
{
	int width = digit_count(line->links->count, 10);
	size_t shown = line->link_count;
	u64 known = 0, rest = 0;

	if (printer->listing->abridged && shown > TARGETS_SHOWN_MAX)
		shown = TARGETS_SHOWN_MAX - 1;
	for (size_t i = 0; i < line->link_count; i++) {
		known += line->links[i].count;
		if (i < shown)
			write_link(printer, &line->links[i], width);
		else
			rest += line->links[i].count;
	}
	if (rest) {
		write_indent(printer);
		fprintf(printer->out, "  %*" PRIu64 " to %zu other places\n", width, rest,
			line->link_count - shown);
	}
	if (known < line->taken) {
		write_indent(printer);
		fprintf(printer->out, "  %*" PRIu64 " not traced\n", width, line->taken - known);
	}
}

static void write_counts(const struct printer *printer, const struct annotated *line)
{
	FILE *out = printer->out;

	if (line->count)
		fprintf(out, "%*" PRIu64 "  ", printer->count_width, line->count);
	else
		fprintf(out, "%*s  ", printer->count_width, line->data ? "" : "-");
	if (line->count && line->insn.conditional && line->insn.kind != INSN_NONE)
		fprintf(out, "%*.2f%%  ", TAKEN_WIDTH - 1,
			percent_strict(line->taken, line->count));
	else
		fprintf(out, "%*s  ", TAKEN_WIDTH, "");
}

static void write_line(const struct printer *printer, const struct annotated *line)
{
	char text[INSN_TEXT_MAX];

	if (printer->listing->functions->traced)
		write_counts(printer, line);
	annotated_text(line, printer->listing->llvm, text);
	fprintf(printer->out, "%*" PRIx64 "  %s", printer->address_width, line->address, text);
	write_name(printer->out, &line->target);
	fputc('\n', printer->out);
	if (line->link_count)
		write_links(printer, line);
}

static void flush_idle(struct printer *printer, u64 end)
{
	if (printer->idle_count > IDLE_SHOWN_MAX) {
		fprintf(printer->out,
			"%*s  %*s  %*" PRIx64 "  ... %" PRIu64 " bytes that never ran\n",
			printer->count_width, "-", TAKEN_WIDTH, "", printer->address_width,
			printer->idle->address, end - printer->idle->address);
	} else {
		for (u64 i = 0; i < printer->idle_count; i++)
			write_line(printer, &printer->idle[i]);
	}
	printer->idle_count = 0;
}

static void take_line(struct printer *printer, const struct annotated *line)
{
	if (line->count || !printer->listing->abridged) {
		flush_idle(printer, line->address);
		write_line(printer, line);
	} else if (printer->idle_count++ < IDLE_SHOWN_MAX) {
		printer->idle[printer->idle_count - 1] = *line;
	}
}

static void write_heading(const struct printer *printer)
{
	const struct functions *functions = printer->listing->functions;
	const struct function *function = printer->function;
	FILE *out = printer->out;

	fprintf(out, "%s in %s", function_name(function), function->binary->image->name);
	if (function->runtime != function->address)
		fprintf(out, ", mapped at 0x%" PRIx64, function->runtime);
	fputc('\n', out);
	if (!functions->traced)
		return;
	fprintf(out, COUNT_FORMAT " (%.2f%% of all), " COUNT_FORMAT "\n\n",
		COUNT_OF(function->instructions, "instruction"),
		percent(function->instructions, functions->instructions),
		COUNT_OF(function->calls, "call"));
	fprintf(out, "%*s  %*s  %*s  Instruction\n", printer->count_width, "Count", TAKEN_WIDTH,
		"Taken", printer->address_width, "Address");
}

static void write_function(const struct listing *listing, const struct function *function)
{
	u64 end = function->address + function->end - function->start;
	struct printer printer = {
		.listing = listing,
		.function = function,
		.out = listing->out,
		.count_width = max(digit_count(function->instructions, 10), (int)strlen("Count")),
		.address_width = max(digit_count(end, 16), (int)strlen("Address")),
	};
	struct annotation annotation;
	struct annotated line;

	write_heading(&printer);
	annotation_begin(&annotation, function);
	while (!ferror(listing->out) && annotation_next(&annotation, &line))
		take_line(&printer, &line);
	flush_idle(&printer, end);
	annotation_end(&annotation);
}

void annotate_write_text(const struct listing *listing)
{
	vec_for_each(function, &listing->functions->list) {
		if (function != listing->functions->list.at)
			fputc('\n', listing->out);
		write_function(listing, function);
	}
}
