// SPDX-License-Identifier: MIT
#include "output/annotate_row.h"
#include "output/figures.h"

/* An abridged listing folds more lines than this that never ran, and more targets than this. */
#define IDLE_SHOWN_MAX 8
#define TARGETS_SHOWN_MAX 8
/* Bytes on either side of a sample that are never folded: its cause is often just before it. */
#define SAMPLE_CONTEXT 32

struct page {
	const struct listing *listing;
	const struct function *function;
	FILE *out;
	struct columns columns;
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
static void write_target_count(struct page *page, const struct annotated *line, u64 count)
{
	int width = digit_count(line->links->count, 10);

	columns_write_blank(&page->columns, line->offset + line->insn.size);
	fprintf(page->out, "%*s    %*" PRIu64, page->columns.address, "", width, count);
}

static void write_link(struct page *page, const struct annotated *line, const struct link *link)
{
	struct location target = link_target(link);

	write_target_count(page, line, link->count);
	fprintf(page->out, " to 0x%" PRIx64, target.address);
	write_name(page->out, &target);
	if (target.image && target.image != page->function->binary->image)
		fprintf(page->out, " in %s", basename(target.image->name));
	fputc('\n', page->out);
}

static void write_links(struct page *page, const struct annotated *line)
{
	size_t shown = line->link_count;
	u64 known = 0, rest = 0;

	if (page->listing->abridged && shown > TARGETS_SHOWN_MAX)
		shown = TARGETS_SHOWN_MAX - 1;
	for (size_t i = 0; i < line->link_count; i++) {
		known += line->links[i].count;
		if (i < shown)
			write_link(page, line, &line->links[i]);
		else
			rest += line->links[i].count;
	}
	if (rest) {
		write_target_count(page, line, rest);
		fprintf(page->out, " to %zu other places\n", line->link_count - shown);
	}
	if (known < line->taken) {
		write_target_count(page, line, line->taken - known);
		fputs(" not traced\n", page->out);
	}
}

static bool is_within(const struct source_line *inner, const struct source_line *outer)
{
	while (inner && inner != outer)
		inner = inner->caller;
	return inner;
}

/* From the outermost frame in, leaving out the callers that were last shown. */
static void write_source(struct page *page, const struct source_line *source, u64 offset)
{
	const char *text = lines_text(page->function->binary->image, source) ?: "";
	int depth = 0;

	if (source->caller && !is_within(page->source, source->caller))
		write_source(page, source->caller, offset);
	for (const struct source_line *frame = source->caller; frame; frame = frame->caller)
		depth++;
	text += strspn(text, " ");
	columns_write_blank(&page->columns, offset);
	paint(page->listing, COLOUR_SOURCE, "%*s%s:%" PRIu64, 2 * depth, "", basename(source->file),
	      source->number);
	if (depth && source->function)
		paint(page->listing, COLOUR_SOURCE, " (inlined %s)", source->function);
	fprintf(page->out, "%s%s\n", *text ? "  " : "", text);
}

static void write_loop(struct page *page, const struct annotated *line)
{
	const struct loop *loop = &line->loop;

	columns_write_blank(&page->columns, line->offset);
	paint(page->listing, COLOUR_LOOP, "loop: " COUNT_FORMAT,
	      COUNT_OF(loop->iterations, "iteration"));
	if (loop->entries > 1)
		paint(page->listing, COLOUR_LOOP,
		      ", entered %" PRIu64 " times, mean trip count %.1f", loop->entries,
		      (double)loop->iterations / loop->entries);
	else
		paint(page->listing, COLOUR_LOOP, ", entered %s",
		      loop->entries ? "once" : "outside the trace");
	fputc('\n', page->out);
}

static void write_line(struct page *page, const struct annotated *line)
{
	const struct function *function = page->function;
	unsigned int local_entry = function->symbol ? symbol_local_entry(function->symbol) : 0;
	char text[INSN_TEXT_MAX];

	if (line->loop.iterations)
		write_loop(page, line);
	if (line->source && line->source != page->source) {
		write_source(page, line->source, line->offset);
		page->source = line->source;
	}
	columns_write_line(&page->columns, line);
	annotated_text(line, page->listing->llvm, text);
	paint(page->listing, line_colour(&page->columns, line), "%*" PRIx64 "  %s",
	      page->columns.address, line->address, text);
	write_name(page->out, &line->target);
	if (local_entry && line->offset == function->start + local_entry)
		fputs("  // local entry", page->out);
	fputc('\n', page->out);
	if (line->link_count)
		write_links(page, line);
}

static void flush_idle(struct page *page, u64 end)
{
	if (page->idle_count > IDLE_SHOWN_MAX) {
		columns_write_fold(&page->columns, page->idle->offset, end);
		paint(page->listing, COLOUR_IDLE, "%*" PRIx64 "  ... %" PRIu64 " bytes %s",
		      page->columns.address, page->idle->address, end - page->idle->offset,
		      page->listing->functions->traced ? "that never ran" : "with no samples");
		fputc('\n', page->out);
		page->source = NULL;
	} else {
		for (u64 i = 0; i < page->idle_count; i++)
			write_line(page, &page->idle[i]);
	}
	page->idle_count = 0;
}

static bool is_near_sample(struct page *page, u64 offset)
{
	const struct function *function = page->function;

	while (page->hit < function->hit_count &&
	       function->hits[page->hit].offset + SAMPLE_CONTEXT < offset)
		page->hit++;
	return page->hit < function->hit_count &&
	       function->hits[page->hit].offset <= offset + SAMPLE_CONTEXT;
}

static void take_line(struct page *page, const struct annotated *line)
{
	if (line->count || !page->listing->abridged || is_near_sample(page, line->offset)) {
		flush_idle(page, line->offset);
		write_line(page, line);
	} else if (page->idle_count++ < IDLE_SHOWN_MAX) {
		page->idle[page->idle_count - 1] = *line;
	}
}

static void write_totals(const struct page *page)
{
	const struct functions *functions = page->listing->functions;
	const struct function *function = page->function;

	if (functions->traced)
		fprintf(page->out, COUNT_FORMAT " (%.2f%% of all), " COUNT_FORMAT,
			COUNT_OF(function->instructions, "instruction"),
			percent(function->instructions, functions->instructions),
			COUNT_OF(function->calls, "call"));
	if (functions->cycles)
		fprintf(page->out, ", " COUNT_FORMAT " (%.2f%% of all)",
			COUNT_OF(function->cycles, "cycle"),
			percent(function->cycles, functions->cycles));
	if (functions->sampled)
		fprintf(page->out, "%s" COUNT_FORMAT " of %s (%.2f%% of all)",
			functions->traced ? ", " : "", COUNT_OF(function->samples.count, "sample"),
			functions->sampled->name,
			percent(function->samples.period, functions->sampled->total.period));
	fputc('\n', page->out);
}

static void write_source_file(const struct page *page)
{
	const struct image *image = page->function->binary->image;
	const struct source_line *source = lines_find(image, page->function->start);
	const char *path;

	if (!source)
		return;
	while (source->caller)
		source = source->caller;
	path = lines_path(image, source->file);
	fprintf(page->out, "from %s%s\n", source->file,
		path ? "" : ", which is not here: give --source its directory");
}

static void write_heading(const struct page *page)
{
	const struct functions *functions = page->listing->functions;
	const struct function *function = page->function;

	paint(page->listing, COLOUR_HEADING, "%s", function_name(function));
	fprintf(page->out, " in %s", function->binary->image->name);
	if (function->runtime != function->address)
		fprintf(page->out, ", mapped at 0x%" PRIx64, function->runtime);
	fputc('\n', page->out);
	if (!page->listing->no_source)
		write_source_file(page);
	if (!functions->traced && !functions->sampled)
		return;
	write_totals(page);
	if (!function_has_code(function)) {
		fputs("Its code is not available: see --symfs and --vmlinux.\n", page->out);
		return;
	}
	fputc('\n', page->out);
	columns_write_titles(&page->columns);
}

static void write_function(const struct listing *listing, const struct function *function,
			   struct peaks peaks)
{
	struct page page = {
		.listing = listing,
		.function = function,
		.out = listing->out,
		.columns = { .listing = listing, .function = function, .peaks = peaks },
	};
	struct annotation annotation;
	struct annotated line;

	columns_plan(&page.columns);
	write_heading(&page);
	annotation_begin(&annotation, function);
	annotation.with_source = !listing->no_source;
	while (!ferror(listing->out) && annotation_next(&annotation, &line))
		take_line(&page, &line);
	flush_idle(&page, annotation.offset);
	annotation_end(&annotation);
	columns_free(&page.columns);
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
