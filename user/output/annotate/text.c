// SPDX-License-Identifier: MIT
#include "output/annotate/margin.h"
#include "base/figures.h"
#include "output/annotate/sampled_branches.h"

/* An abridged listing shows at most this many unexecuted lines in a row, and branch targets. */
#define IDLE_SHOWN_MAX 8
#define TARGETS_SHOWN_MAX 8
/* Code within this many bytes of a sample is always shown, since samples skid. */
#define SAMPLE_CONTEXT 32
#define CACHE_LINES_SHOWN 5

struct function_writer {
	const struct listing *listing;
	const struct function *function;
	FILE *out;
	struct margin margin;
	const struct source_line *source; /* the last that was shown */
	size_t hit;			  /* the index of the first sample that may still be near */
	/* Unexecuted lines are buffered until we know how many there are in a row. */
	struct annotated idle[IDLE_SHOWN_MAX];
	u64 idle_count;
};

static void write_name(FILE *out, const struct location *location)
{
	char *name = symbol_has_name(location->symbol) ? location_text(location) : NULL;

	if (name)
		fprintf(out, " <%s>", name);
	free(name);
}

/* Begins a row below @line, with @count padded to the width of the first target's count. */
static void write_target_count(struct function_writer *writer, const struct annotated *line,
			       u64 count)
{
	int width = digit_count(line->link_count ? line->links->count : count, 10);

	margin_write_blank(&writer->margin, line->offset + line->insn.size);
	fprintf(writer->out, "%*s    %s%" PRIu64,
		writer->margin.address + width - digit_count(count, 10), "",
		writer->listing->functions->traced ? "" : "~", count);
}

static void write_link(struct function_writer *writer, const struct annotated *line,
		       const struct link *link)
{
	struct location target = link_target(link);

	write_target_count(writer, line, link->count);
	fprintf(writer->out, " to 0x%" PRIx64, target.address);
	write_name(writer->out, &target);
	if (target.image && target.image != writer->function->binary->image)
		fprintf(writer->out, " in %s", basename(target.image->name));
	fputc('\n', writer->out);
}

static void write_links(struct function_writer *writer, const struct annotated *line)
{
	size_t shown = line->link_count;
	u64 known = 0, rest = 0;

	if (writer->listing->abridged && shown > TARGETS_SHOWN_MAX)
		shown = TARGETS_SHOWN_MAX - 1;
	for (size_t i = 0; i < line->link_count; i++) {
		known += line->links[i].count;
		if (i < shown)
			write_link(writer, line, &line->links[i]);
		else
			rest += line->links[i].count;
	}
	if (rest) {
		write_target_count(writer, line, rest);
		fprintf(writer->out, " to %zu other places\n", line->link_count - shown);
	}
	if (known < line->taken) {
		write_target_count(writer, line, line->taken - known);
		fputs(writer->listing->functions->traced ? " not traced\n" : " not recorded\n",
		      writer->out);
	}
}

static bool is_within(const struct source_line *inner, const struct source_line *outer)
{
	while (inner && inner != outer)
		inner = inner->caller;
	return inner;
}

/* Writes the inlined frames from the outermost in, skipping callers that were just shown. */
static void write_source(struct function_writer *writer, const struct source_line *source,
			 u64 offset)
{
	const char *text = lines_text(writer->function->binary->image, source) ?: "";
	int depth = 0;

	if (source->caller && !is_within(writer->source, source->caller))
		write_source(writer, source->caller, offset);
	for (const struct source_line *frame = source->caller; frame; frame = frame->caller)
		depth++;
	text += strspn(text, " ");
	margin_write_blank(&writer->margin, offset);
	paint(writer->listing, COLOUR_SOURCE, "%*s%s:%" PRIu64, 2 * depth, "",
	      basename(source->file), source->number);
	if (depth && source->function)
		paint(writer->listing, COLOUR_SOURCE, " (inlined %s)", source->function);
	fprintf(writer->out, "%s%s\n", *text ? "  " : "", text);
}

static void write_loop(struct function_writer *writer, const struct annotated *line)
{
	const struct loop *loop = &line->loop;

	margin_write_blank(&writer->margin, line->offset);
	paint(writer->listing, COLOUR_LOOP, "loop: " COUNT_FORMAT,
	      COUNT_OF(loop->iterations, "iteration"));
	if (loop->entries > 1)
		paint(writer->listing, COLOUR_LOOP,
		      ", entered %" PRIu64 " times, mean trip count %.1f", loop->entries,
		      (double)loop->iterations / loop->entries);
	else
		paint(writer->listing, COLOUR_LOOP, ", entered %s",
		      loop->entries ? "once" : "outside the trace");
	fputc('\n', writer->out);
}

static void write_line(struct function_writer *writer, const struct annotated *line)
{
	const struct function *function = writer->function;
	unsigned int local_entry = function->symbol ? symbol_local_entry(function->symbol) : 0;
	char text[INSN_TEXT_MAX];

	if (line->loop.iterations)
		write_loop(writer, line);
	if (line->source && line->source != writer->source) {
		write_source(writer, line->source, line->offset);
		writer->source = line->source;
	}
	margin_write_line(&writer->margin, line);
	annotated_text(line, writer->listing->llvm, text);
	paint(writer->listing, line_colour(&writer->margin, line), "%*" PRIx64 "  %s",
	      writer->margin.address, line->address, text);
	write_name(writer->out, &line->target);
	if (local_entry && line->offset == function->start + local_entry)
		fputs("  // local entry", writer->out);
	margin_write_sources(&writer->margin, line);
	if (line->changed)
		fputs("  // " ANNOTATED_CHANGED, writer->out);
	if (crashed_at(writer->listing, function->binary->image, line))
		paint(writer->listing, COLOUR_ALARM, "  // crashed here");
	fputc('\n', writer->out);
	if (line->insn.indirect || (line->link_count && writer->listing->functions->traced))
		write_links(writer, line);
}

static void flush_idle(struct function_writer *writer, u64 end)
{
	if (writer->idle_count > IDLE_SHOWN_MAX) {
		margin_write_fold(&writer->margin, writer->idle->offset, end);
		paint(writer->listing, COLOUR_IDLE, "%*" PRIx64 "  ... %" PRIu64 " bytes %s",
		      writer->margin.address, writer->idle->address, end - writer->idle->offset,
		      writer->listing->functions->traced ? "that never ran" : "with no samples");
		fputc('\n', writer->out);
		writer->source = NULL;
	} else {
		for (u64 i = 0; i < writer->idle_count; i++)
			write_line(writer, &writer->idle[i]);
	}
	writer->idle_count = 0;
}

static bool is_near_sample(struct function_writer *writer, u64 offset)
{
	const struct function *function = writer->function;

	while (writer->hit < function->hit_count &&
	       function->hits[writer->hit].offset + SAMPLE_CONTEXT < offset)
		writer->hit++;
	return writer->hit < function->hit_count &&
	       function->hits[writer->hit].offset <= offset + SAMPLE_CONTEXT;
}

static void take_line(struct function_writer *writer, const struct annotated *line)
{
	if (line->count || !writer->listing->abridged || is_near_sample(writer, line->offset) ||
	    crashed_at(writer->listing, writer->function->binary->image, line)) {
		flush_idle(writer, line->offset);
		write_line(writer, line);
	} else if (writer->idle_count++ < IDLE_SHOWN_MAX) {
		writer->idle[writer->idle_count - 1] = *line;
	}
}

static void write_totals(const struct function_writer *writer)
{
	const struct functions *functions = writer->listing->functions;
	const struct function *function = writer->function;

	if (functions->traced)
		fprintf(writer->out, COUNT_FORMAT " (%.2f%% of all), " COUNT_FORMAT,
			COUNT_OF(function->instructions, "instruction"),
			percent(function->instructions, functions->instructions),
			COUNT_OF(function->calls, "call"));
	if (functions->cycles)
		fprintf(writer->out, ", " COUNT_FORMAT " (%.2f%% of all)",
			COUNT_OF(function->cycles, "cycle"),
			percent(function->cycles, functions->cycles));
	if (functions->sampled)
		fprintf(writer->out, "%s" COUNT_FORMAT " of %s (%.2f%% of all)",
			functions->traced ? ", " : "", COUNT_OF(function->samples.count, "sample"),
			functions->sampled->name,
			percent(function->samples.period, functions->sampled->total.period));
	fputc('\n', writer->out);
	if (functions->operations)
		operations_write_summary(writer->out, function_operations(functions, function));
}

static void write_source_file(const struct function_writer *writer)
{
	const struct image *image = writer->function->binary->image;
	const struct source_line *source =
		outermost_line(lines_find(image, writer->function->start));
	const char *path;

	if (!source)
		return;
	path = lines_path(image, source->file);
	fprintf(writer->out, "from %s%s\n", source->file,
		path ? "" : ", which is not here: give --source its directory");
}

static void write_heading(const struct function_writer *writer)
{
	const struct functions *functions = writer->listing->functions;
	const struct function *function = writer->function;

	paint(writer->listing, COLOUR_HEADING, "%s", function_name(function));
	fprintf(writer->out, " in %s", function->binary->image->name);
	if (function->runtime != function->address)
		fprintf(writer->out, ", mapped at 0x%" PRIx64, function->runtime);
	fputc('\n', writer->out);
	if (!writer->listing->no_source)
		write_source_file(writer);
	if (!functions->traced && !functions->sampled)
		return;
	write_totals(writer);
	if (!function_has_code(function)) {
		fputs("Its code is not available: see --symfs and --vmlinux.\n", writer->out);
		return;
	}
	fputc('\n', writer->out);
	margin_write_titles(&writer->margin);
}

static void write_function(const struct listing *listing, const struct function *function,
			   struct peaks peaks)
{
	struct function_writer writer = {
		.listing = listing,
		.function = function,
		.out = listing->out,
		.margin = { .listing = listing, .function = function, .peaks = peaks },
	};
	struct annotated line = { 0 };

	margin_plan(&writer.margin);
	write_heading(&writer);
	annotation_for_each(&line, function, listing_details(listing)) {
		if (ferror(listing->out))
			break;
		take_line(&writer, &line);
	}
	flush_idle(&writer, line.offset + line.insn.size);
	if (listing->functions->operations)
		cache_lines_write_text(listing->out,
				       cache_lines_of_code(&listing->functions->operations->lines,
							   function_site(function), function->end,
							   CACHE_LINES_SHOWN));
	margin_free(&writer.margin);
}

void annotate_write_text(const struct listing *listing)
{
	struct peaks peaks = peaks_of(listing->functions);

	sampled_branches_write_summary(listing);
	vec_for_each(function, &listing->functions->list) {
		if (ferror(listing->out))
			break;
		if (function != listing->functions->list.at)
			fputc('\n', listing->out);
		write_function(listing, function, peaks);
	}
}
