// SPDX-License-Identifier: MIT
#include "output/annotate/margin.h"
#include "output/figures.h"

/* An abridged listing folds more lines than this that never ran, and more targets than this. */
#define IDLE_SHOWN_MAX 8
#define TARGETS_SHOWN_MAX 8
/* Bytes on either side of a sample that are never folded: its cause is often just before it. */
#define SAMPLE_CONTEXT 32

struct sheet {
	const struct listing *listing;
	const struct function *function;
	FILE *out;
	struct margin margin;
	const struct source_line *source; /* the last that was shown */
	size_t hit;			  /* the first that is not far behind */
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

/* Begins a row under the text of @line, with a count that is as wide as its first target's. */
static void write_target_count(struct sheet *sheet, const struct annotated *line, u64 count)
{
	int width = digit_count(line->link_count ? line->links->count : count, 10);

	margin_write_blank(&sheet->margin, line->offset + line->insn.size);
	fprintf(sheet->out, "%*s    %*" PRIu64, sheet->margin.address, "", width, count);
}

static void write_link(struct sheet *sheet, const struct annotated *line, const struct link *link)
{
	struct location target = link_target(link);

	write_target_count(sheet, line, link->count);
	fprintf(sheet->out, " to 0x%" PRIx64, target.address);
	write_name(sheet->out, &target);
	if (target.image && target.image != sheet->function->binary->image)
		fprintf(sheet->out, " in %s", basename(target.image->name));
	fputc('\n', sheet->out);
}

static void write_links(struct sheet *sheet, const struct annotated *line)
{
	size_t shown = line->link_count;
	u64 known = 0, rest = 0;

	if (sheet->listing->abridged && shown > TARGETS_SHOWN_MAX)
		shown = TARGETS_SHOWN_MAX - 1;
	for (size_t i = 0; i < line->link_count; i++) {
		known += line->links[i].count;
		if (i < shown)
			write_link(sheet, line, &line->links[i]);
		else
			rest += line->links[i].count;
	}
	if (rest) {
		write_target_count(sheet, line, rest);
		fprintf(sheet->out, " to %zu other places\n", line->link_count - shown);
	}
	if (known < line->taken) {
		write_target_count(sheet, line, line->taken - known);
		fputs(" not traced\n", sheet->out);
	}
}

static bool is_within(const struct source_line *inner, const struct source_line *outer)
{
	while (inner && inner != outer)
		inner = inner->caller;
	return inner;
}

/* From the outermost frame in, leaving out the callers that were last shown. */
static void write_source(struct sheet *sheet, const struct source_line *source, u64 offset)
{
	const char *text = lines_text(sheet->function->binary->image, source) ?: "";
	int depth = 0;

	if (source->caller && !is_within(sheet->source, source->caller))
		write_source(sheet, source->caller, offset);
	for (const struct source_line *frame = source->caller; frame; frame = frame->caller)
		depth++;
	text += strspn(text, " ");
	margin_write_blank(&sheet->margin, offset);
	paint(sheet->listing, COLOUR_SOURCE, "%*s%s:%" PRIu64, 2 * depth, "",
	      basename(source->file), source->number);
	if (depth && source->function)
		paint(sheet->listing, COLOUR_SOURCE, " (inlined %s)", source->function);
	fprintf(sheet->out, "%s%s\n", *text ? "  " : "", text);
}

static void write_loop(struct sheet *sheet, const struct annotated *line)
{
	const struct loop *loop = &line->loop;

	margin_write_blank(&sheet->margin, line->offset);
	paint(sheet->listing, COLOUR_LOOP, "loop: " COUNT_FORMAT,
	      COUNT_OF(loop->iterations, "iteration"));
	if (loop->entries > 1)
		paint(sheet->listing, COLOUR_LOOP,
		      ", entered %" PRIu64 " times, mean trip count %.1f", loop->entries,
		      (double)loop->iterations / loop->entries);
	else
		paint(sheet->listing, COLOUR_LOOP, ", entered %s",
		      loop->entries ? "once" : "outside the trace");
	fputc('\n', sheet->out);
}

static void write_line(struct sheet *sheet, const struct annotated *line)
{
	const struct function *function = sheet->function;
	unsigned int local_entry = function->symbol ? symbol_local_entry(function->symbol) : 0;
	char text[INSN_TEXT_MAX];

	if (line->loop.iterations)
		write_loop(sheet, line);
	if (line->source && line->source != sheet->source) {
		write_source(sheet, line->source, line->offset);
		sheet->source = line->source;
	}
	margin_write_line(&sheet->margin, line);
	annotated_text(line, sheet->listing->llvm, text);
	paint(sheet->listing, line_colour(&sheet->margin, line), "%*" PRIx64 "  %s",
	      sheet->margin.address, line->address, text);
	write_name(sheet->out, &line->target);
	if (local_entry && line->offset == function->start + local_entry)
		fputs("  // local entry", sheet->out);
	if (crashed_at(sheet->listing, function->binary->image, line))
		paint(sheet->listing, COLOUR_ALARM, "  // crashed here");
	fputc('\n', sheet->out);
	if (line->insn.indirect || line->link_count)
		write_links(sheet, line);
}

static void flush_idle(struct sheet *sheet, u64 end)
{
	if (sheet->idle_count > IDLE_SHOWN_MAX) {
		margin_write_fold(&sheet->margin, sheet->idle->offset, end);
		paint(sheet->listing, COLOUR_IDLE, "%*" PRIx64 "  ... %" PRIu64 " bytes %s",
		      sheet->margin.address, sheet->idle->address, end - sheet->idle->offset,
		      sheet->listing->functions->traced ? "that never ran" : "with no samples");
		fputc('\n', sheet->out);
		sheet->source = NULL;
	} else {
		for (u64 i = 0; i < sheet->idle_count; i++)
			write_line(sheet, &sheet->idle[i]);
	}
	sheet->idle_count = 0;
}

static bool is_near_sample(struct sheet *sheet, u64 offset)
{
	const struct function *function = sheet->function;

	while (sheet->hit < function->hit_count &&
	       function->hits[sheet->hit].offset + SAMPLE_CONTEXT < offset)
		sheet->hit++;
	return sheet->hit < function->hit_count &&
	       function->hits[sheet->hit].offset <= offset + SAMPLE_CONTEXT;
}

static void take_line(struct sheet *sheet, const struct annotated *line)
{
	if (line->count || !sheet->listing->abridged || is_near_sample(sheet, line->offset) ||
	    crashed_at(sheet->listing, sheet->function->binary->image, line)) {
		flush_idle(sheet, line->offset);
		write_line(sheet, line);
	} else if (sheet->idle_count++ < IDLE_SHOWN_MAX) {
		sheet->idle[sheet->idle_count - 1] = *line;
	}
}

static void write_totals(const struct sheet *sheet)
{
	const struct functions *functions = sheet->listing->functions;
	const struct function *function = sheet->function;

	if (functions->traced)
		fprintf(sheet->out, COUNT_FORMAT " (%.2f%% of all), " COUNT_FORMAT,
			COUNT_OF(function->instructions, "instruction"),
			percent(function->instructions, functions->instructions),
			COUNT_OF(function->calls, "call"));
	if (functions->cycles)
		fprintf(sheet->out, ", " COUNT_FORMAT " (%.2f%% of all)",
			COUNT_OF(function->cycles, "cycle"),
			percent(function->cycles, functions->cycles));
	if (functions->sampled)
		fprintf(sheet->out, "%s" COUNT_FORMAT " of %s (%.2f%% of all)",
			functions->traced ? ", " : "", COUNT_OF(function->samples.count, "sample"),
			functions->sampled->name,
			percent(function->samples.period, functions->sampled->total.period));
	fputc('\n', sheet->out);
}

static void write_source_file(const struct sheet *sheet)
{
	const struct image *image = sheet->function->binary->image;
	const struct source_line *source =
		outermost_line(lines_find(image, sheet->function->start));
	const char *path;

	if (!source)
		return;
	path = lines_path(image, source->file);
	fprintf(sheet->out, "from %s%s\n", source->file,
		path ? "" : ", which is not here: give --source its directory");
}

static void write_heading(const struct sheet *sheet)
{
	const struct functions *functions = sheet->listing->functions;
	const struct function *function = sheet->function;

	paint(sheet->listing, COLOUR_HEADING, "%s", function_name(function));
	fprintf(sheet->out, " in %s", function->binary->image->name);
	if (function->runtime != function->address)
		fprintf(sheet->out, ", mapped at 0x%" PRIx64, function->runtime);
	fputc('\n', sheet->out);
	if (!sheet->listing->no_source)
		write_source_file(sheet);
	if (!functions->traced && !functions->sampled)
		return;
	write_totals(sheet);
	if (!function_has_code(function)) {
		fputs("Its code is not available: see --symfs and --vmlinux.\n", sheet->out);
		return;
	}
	fputc('\n', sheet->out);
	margin_write_titles(&sheet->margin);
}

static void write_function(const struct listing *listing, const struct function *function,
			   struct peaks peaks)
{
	struct sheet sheet = {
		.listing = listing,
		.function = function,
		.out = listing->out,
		.margin = { .listing = listing, .function = function, .peaks = peaks },
	};
	struct annotation annotation;
	struct annotated line;

	margin_plan(&sheet.margin);
	write_heading(&sheet);
	annotation_begin(&annotation, function);
	annotation.with_source = !listing->no_source;
	while (!ferror(listing->out) && annotation_next(&annotation, &line))
		take_line(&sheet, &line);
	flush_idle(&sheet, annotation.offset);
	annotation_end(&annotation);
	margin_free(&sheet.margin);
}

void annotate_write_text(const struct listing *listing)
{
	struct peaks peaks = peaks_of(listing->functions);

	vec_for_each(function, &listing->functions->list) {
		if (ferror(listing->out))
			break;
		if (function != listing->functions->list.at)
			fputc('\n', listing->out);
		write_function(listing, function, peaks);
	}
}
