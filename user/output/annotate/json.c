// SPDX-License-Identifier: MIT
#include "output/annotate/annotate.h"

#if HAVE_JANSSON
#include "output/annotate/sampled_branches.h"
#include "output/json.h"
#include "output/losses.h"
#include "output/operations.h"

#define CACHE_LINES_LISTED 10

static json_t *name_to_json(const struct location *location)
{
	return json_take_text(symbol_has_name(location->symbol) ? location_text(location) : NULL);
}

static json_t *link_to_json(const struct link *link)
{
	struct location target = link_target(link);

	return JSON_OBJECT({ "address", json_address(target.address) },
			   { "name", name_to_json(&target) },
			   { "image", json_text(target.image ? target.image->name : NULL) },
			   { "count", json_count(link->count) });
}

static json_t *links_to_json(const struct annotated *line)
{
	json_t *array = json_array();

	for (size_t i = 0; i < line->link_count; i++)
		json_array_append_new(array, link_to_json(&line->links[i]));
	return array;
}

/* The innermost frame first. */
static json_t *source_to_json(const struct image *image, const struct source_line *source)
{
	json_t *array = json_array();

	for (; source; source = source->caller)
		json_array_append_new(
			array, JSON_OBJECT({ "file", json_text(source->file) },
					   { "line", json_count(source->number) },
					   { "function", json_text(source->function) },
					   { "text", json_text(lines_text(image, source)) }));
	return array;
}

static json_t *loop_to_json(const struct loop *loop)
{
	return JSON_OBJECT({ "entries", json_count(loop->entries) },
			   { "iterations", json_count(loop->iterations) });
}

static json_t *sampled_to_json(const struct functions *functions, const struct annotated *line)
{
	json_t *object = sampled_line_to_json(&functions->branches, line);

	if (!object)
		return NULL;
	return JSON_EXTEND(object, { "targets", line->link_count ? links_to_json(line) : NULL });
}

/* Adds what the samples met in the code from @start up to offset @end, if they say. */
static json_t *with_operations(json_t *object, const struct operations *operations,
			       struct code_site start, u64 end)
{
	struct operation_counts counts;

	if (!operations)
		return object;
	counts = operations_of_code(operations, start, end);
	if (!counts.samples)
		return object;
	return JSON_EXTEND(object, { "operations", operations_to_json(counts) },
			   { "cache_lines",
			     cache_lines_to_json(cache_lines_of_code(&operations->lines, start, end,
								     CACHE_LINES_LISTED)) });
}

static json_t *line_to_json(const struct listing *listing, const struct image *image,
			    const struct annotated *line)
{
	const struct functions *functions = listing->functions;
	const struct insn *insn = &line->insn;
	bool direct = annotated_is_direct(line);
	char text[INSN_TEXT_MAX];

	annotated_text(line, listing->llvm, text);
	return JSON_OBJECT(
		{ "address", json_address(line->address) }, { "text", json_text(text) },
		{ "kind", json_text(insn_kind_name(insn->kind)) },
		{ "conditional", json_boolean(annotated_forks(line)) },
		{ "target", direct ? json_address(insn->target) : json_null() },
		{ "count", json_count(functions->traced ? line->count : line->samples.count) },
		{ "taken", json_count(functions->traced ? line->taken : 0) },
		{ "target_name", direct ? name_to_json(&line->target) : NULL },
		{ "targets", !insn->indirect   ? NULL :
			     functions->traced ? links_to_json(line) :
						 json_array() },
		{ "sampled", sampled_to_json(functions, line) },
		{ "data", line->data ? json_true() : NULL },
		{ "changed", line->changed ? json_true() : NULL },
		{ "crashed", crashed_at(listing, image, line) ? json_true() : NULL },
		{ "cycles", json_count_if(functions->cycles, line->cycles) },
		{ "samples", json_count_if(functions->sampled, line->samples.count) },
		{ "period", json_count_if(functions->sampled, line->samples.period) },
		{ "loop", line->loop.iterations ? loop_to_json(&line->loop) : NULL },
		{ "source", line->source ? source_to_json(image, line->source) : NULL });
}

static json_t *function_to_json(const struct functions *functions, const struct function *function)
{
	return JSON_OBJECT(
		{ "name", json_text(function_name(function)) },
		{ "image", json_text(function->binary->image->name) },
		{ "address", json_address(function->address) },
		{ "runtime_address", json_address(function->runtime) },
		{ "executed", json_count(function->instructions) },
		{ "calls", json_count(function->calls) },
		{ "cycles", json_count_if(functions->cycles, function->cycles) },
		{ "samples", json_count_if(functions->sampled, function->samples.count) },
		{ "period", json_count_if(functions->sampled, function->samples.period) });
}

static void write_function(struct json_stream *stream, const struct function *function,
			   const struct listing *listing)
{
	const struct operations *operations = listing->functions->operations;
	const struct image *image = function->binary->image;
	struct annotated line;

	json_stream_open(stream,
			 with_operations(function_to_json(listing->functions, function), operations,
					 function_site(function), function->end),
			 "instructions");
	annotation_for_each(&line, function, listing_details(listing)) {
		if (ferror(stream->out))
			break;
		json_stream_add(stream,
				with_operations(line_to_json(listing, image, &line), operations,
						(struct code_site){ image, line.offset },
						line.offset + line.insn.size));
	}
	json_stream_close(stream);
}

void annotate_write_json(const struct listing *listing)
{
	const struct sampled_event *event = listing->functions->sampled;
	struct json_stream stream = { .out = listing->out };

	json_stream_open(&stream,
			 JSON_OBJECT({ "version", json_integer(JSON_FORMAT_VERSION) },
				     { "event", event ? json_text(event->name) : NULL },
				     { "sampled_branches",
				       branch_summary_to_json(&listing->functions->branches) },
				     { "gaps", losses_to_json(listing->losses) }),
			 "functions");
	vec_for_each(function, &listing->functions->list)
		write_function(&stream, function, listing);
	json_stream_close(&stream);
}
#endif
