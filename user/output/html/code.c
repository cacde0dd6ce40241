// SPDX-License-Identifier: MIT
#include "base/types.h"

#if HAVE_JANSSON
#include "output/annotate/annotate.h"
#include "output/html/data.h"
#include "output/html/records.h"

/* For a longer function, only the instructions that ran are listed. */
#define WHOLE_SIZE_MAX (4 * KIB)
#define FUNCTION_ROWS_MAX 10000
#define TARGETS_MAX 8
/* The number of source lines shown around each line that has code. */
#define CONTEXT_LINES 6

struct listed_code {
	struct page_data *data;
	const struct function *function;
	records_t rows, texts, targets; /* see instructionsOf() in page/code.js */
	size_t count;			/* of the rows */
	const char *file;		/* the function's source file */
	VEC(u64) lines;			/* the lines of @file that have code */
	const struct source_line *previous;
	u64 skipped;
};

s64 page_number_at(const struct page_data *data, const struct image *image, u64 offset)
{
	const struct symbol *symbol = symbols_find(image, offset);
	struct stack_function key = { .image = image, .start = symbol ? symbol->start : offset };
	const struct stack_function *function =
		table_find(&data->calls->stack_functions.table, &key);

	return page_number(data, function ? function->whole : NULL);
}

/* A target is linked only if it is in this function, or is another function on the page. */
static void add_target(struct listed_code *code, const struct binary *binary, u64 offset, u64 count)
{
	const struct function *function = code->function;
	bool within =
		binary == function->binary && offset >= function->start && offset < function->end;
	s64 number =
		binary && !within ? page_number_at(code->data, binary->image, offset) : NOT_LISTED;

	if (within || number != NOT_LISTED)
		records_add(&code->targets, code->count, number,
			    within ? offset - function->start : 0, count);
}

static void add_targets(struct listed_code *code, const struct annotated *line)
{
	if (annotated_is_direct(line) && line->target_offset != NO_OFFSET)
		add_target(code, code->function->binary, line->target_offset, 0);
	for (size_t i = 0; i < min(line->link_count, TARGETS_MAX); i++)
		add_target(code, line->links[i].to_binary, line->links[i].to, line->links[i].count);
}

/* Returns the line in the function's own file, or -1. Inlined code gets its call site. */
static s64 add_line(struct listed_code *code, const struct source_line *source)
{
	source = outermost_line(source);
	if (!source || source->file != (code->file = code->file ?: source->file))
		return -1;
	vec_push(&code->lines, source->number);
	return source->number;
}

/* Returns a remark for the first instruction of an inlined line, and otherwise NULL. */
static char *inlined_remark(struct listed_code *code, const struct source_line *source)
{
	bool changed = source != code->previous;
	const char *text;

	code->previous = source;
	if (!changed || !source || !source->caller)
		return NULL;
	text = lines_text(code->function->binary->image, source) ?: "";
	return xasprintf("%s(), %s:%" PRIu64 "  %s", source->function ?: "", basename(source->file),
			 source->number, text + strspn(text, " "));
}

static void add_instruction(struct listed_code *code, const struct annotated *line, u64 count)
{
	char *remark __free(memory) = inlined_remark(code, line->source);
	bool branches = annotated_forks(line) && line->count;
	char text[INSN_TEXT_MAX];

	annotated_text(line, code->data->llvm, text);
	records_add(&code->rows, line->address - code->function->address, count,
		    branches ? (s64)line->taken : -1, add_line(code, line->source), code->skipped);
	records_add_line(&code->texts, text);
	records_add_line(&code->texts, line->changed ? ANNOTATED_CHANGED : remark ?: "");
	add_targets(code, line);
	code->count++;
	code->skipped = 0;
}

static void add_instructions(struct listed_code *code)
{
	const struct function *function = code->function;
	bool whole = function->end - function->start <= WHOLE_SIZE_MAX;
	struct annotated line;

	annotation_for_each(&line, function, WITH_SOURCE) {
		u64 count = code->data->calls->sampled ? line.samples.count : line.count;
		bool wanted = whole || count ||
			      page_stack_is_in(code->data, function->binary->image, line.offset,
					       line.offset + 1);

		if (wanted && code->count < FUNCTION_ROWS_MAX)
			add_instruction(code, &line, count);
		else
			code->skipped++;
	}
}

/* Without the file, only the lines that have code are listed. */
static json_t *source_to_json(struct listed_code *code)
{
	struct source_line line = { .file = code->file, .number = 1 };
	json_t *array = json_array();

	vec_sort(&code->lines, u64_order);
	vec_for_each(number, &code->lines) {
		u64 next = number < vec_last(&code->lines) ? number[1] : UINT64_MAX;

		line.number = max(line.number, *number - min(*number, CONTEXT_LINES));
		for (; line.number <= *number + CONTEXT_LINES && line.number < next;
		     line.number++) {
			const char *text = lines_text(code->function->binary->image, &line);

			if (text || line.number == *number)
				json_array_append_new(array,
						      json_pack("[oo]", json_count(line.number),
								json_text(text)));
		}
	}
	return array;
}

json_t *page_code(struct page_data *data, const struct function *function)
{
	struct listed_code code = { .data = data, .function = function };
	json_t *source;

	if (!function_has_code(function))
		return NULL;
	if (!data->rows_left &&
	    !page_stack_is_in(data, function->binary->image, function->start, function->end))
		return NULL;
	add_instructions(&code);
	source = source_to_json(&code);
	vec_free(&code.lines);
	data->rows_left -= min(data->rows_left, code.count);
	return JSON_OBJECT({ "rows", records_to_json(&code.rows) },
			   { "texts", records_to_json(&code.texts) },
			   { "targets", records_to_json(&code.targets) }, { "lines", source },
			   { "file", code.file ? json_text(code.file) : NULL },
			   { "skipped", code.skipped ? json_count(code.skipped) : NULL });
}
#endif
