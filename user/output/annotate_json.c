// SPDX-License-Identifier: MIT
#include "output/annotate.h"

#if HAVE_JANSSON
#include "output/json.h"
#include "output/losses.h"

static json_t *name_to_json(const struct location *location)
{
	if (location->name && location->within)
		return json_sprintf("%s+0x%" PRIx64, location->name, location->within);
	return json_text(location->name);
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

static json_t *line_to_json(const struct annotated *line, struct llvm *llvm)
{
	const struct insn *insn = &line->insn;
	bool direct = annotated_is_direct(line);
	char text[INSN_TEXT_MAX];

	annotated_text(line, llvm, text);
	return JSON_OBJECT(
		{ "address", json_address(line->address) }, { "text", json_text(text) },
		{ "kind", json_text(insn_kind_name(insn->kind)) },
		{ "conditional", json_boolean(insn->conditional && insn->kind != INSN_NONE) },
		{ "target", direct ? json_address(insn->target) : json_null() },
		{ "count", json_count(line->count) }, { "taken", json_count(line->taken) },
		{ "target_name", direct ? name_to_json(&line->target) : NULL },
		{ "targets", insn->indirect ? links_to_json(line) : NULL },
		{ "data", line->data ? json_true() : NULL });
}

static json_t *function_to_json(const struct function *function)
{
	return JSON_OBJECT({ "name", json_text(function_name(function)) },
			   { "image", json_text(function->binary->image->name) },
			   { "address", json_address(function->address) },
			   { "runtime_address", json_address(function->runtime) },
			   { "executed", json_count(function->instructions) },
			   { "calls", json_count(function->calls) });
}

static void write_function(struct json_stream *stream, const struct function *function,
			   struct llvm *llvm)
{
	struct annotation annotation;
	struct annotated line;

	json_stream_open(stream, function_to_json(function), "instructions");
	annotation_begin(&annotation, function);
	while (!ferror(stream->out) && annotation_next(&annotation, &line))
		json_stream_add(stream, line_to_json(&line, llvm));
	annotation_end(&annotation);
	json_stream_close(stream);
}

void annotate_write_json(const struct listing *listing)
{
	struct json_stream stream = { .out = listing->out };

	json_stream_open(&stream,
			 JSON_OBJECT({ "version", json_integer(JSON_FORMAT_VERSION) },
				     { "gaps", losses_to_json(listing->losses) }),
			 "functions");
	vec_for_each(function, &listing->functions->list)
		write_function(&stream, function, listing->llvm);
	json_stream_close(&stream);
}
#endif
