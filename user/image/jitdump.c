// SPDX-License-Identifier: MIT
/* Parses a jitdump file, which Linux's tools/perf/Documentation/jitdump-specification.txt defines.
 */
#include <fnmatch.h>

#include "image/jit_function.h"

#define MAGIC 0x4a695444
#define FLAG_ARCH_TIMESTAMPS 1
#define RECORD_SIZE_MAX (2 * JIT_SIZE_MAX)
#define MOVABLE_MAX 1000000
/* V8 marks its files in the header's padding, and adds to each line's address to suit perf inject.
 */
#define V8_PADDING 0xdeadbeef
#define V8_LINE_BIAS 0x40

struct dump_header {
	u32 magic, version, size, machine, padding, pid;
	u64 time, flags;
};

enum dump_type {
	DUMP_LOAD,
	DUMP_MOVE,
	DUMP_LINES,
};

struct dump_record {
	u32 type, size;
	u64 time;
};

/* The name and the code follow. */
struct dump_load {
	u32 pid, tid;
	u64 mapping, start, size, index;
};

struct dump_move {
	u32 pid, tid;
	u64 mapping, from, to, size, index;
};

struct dump_lines {
	u64 start, count;
};

/* The file's name follows. */
struct dump_line {
	u64 address;
	u32 number, discriminator;
};

struct indexed_name {
	u64 index;
	const char *name;
};

struct body {
	const u8 *at, *end;
};

bool jitdump_is_named(const char *path)
{
	return !fnmatch("jit-[0-9]*.dump", basename(path), 0);
}

static bool take_fixed(struct body *body, void *to, size_t size)
{
	if ((size_t)(body->end - body->at) < size)
		return false;
	memcpy(to, body->at, size);
	body->at += size;
	return true;
}

static const char *take_string(struct body *body)
{
	const u8 *string = body->at, *zero = memchr(string, 0, body->end - string);

	body->at = zero ? zero + 1 : body->end;
	return zero ? (const char *)string : NULL;
}

static bool read_lines(struct jit_parser *parser, struct body *body)
{
	const char *previous = "";
	struct dump_lines lines;

	parser->lines.count = 0;
	if (!take_fixed(body, &lines, sizeof(lines)))
		return false;
	parser->lines_start = lines.start;
	while (lines.count--) {
		struct dump_line line;
		const char *file = take_fixed(body, &line, sizeof(line)) ? take_string(body) : NULL;
		u64 offset;

		if (!file)
			return false;
		offset = line.address - parser->line_bias - lines.start;
		if (offset >= JIT_SIZE_MAX)
			continue;
		if (!strcmp(file, "\xff") || !strcmp(file, previous))
			file = "";
		previous = *file ? file : previous;
		vec_append(&parser->lines, (&(struct jit_line){ offset, line.number }),
			   sizeof(struct jit_line));
		vec_append(&parser->lines, file, strlen(file) + 1);
	}
	return true;
}

static void remember_name(struct jit_parser *parser, u64 index, const char *name)
{
	size_t length = strnlen(name, JIT_NAME_MAX);

	if (parser->names.entries.count < MOVABLE_MAX)
		((struct indexed_name *)table_get(&parser->names, &index))->name =
			memcpy(arena_alloc(&parser->names.arena, length + 1), name, length);
}

static bool read_load(struct jit_parser *parser, struct body *body, struct jit_function *function)
{
	struct dump_load load;

	function->name = take_fixed(body, &load, sizeof(load)) ? take_string(body) : NULL;
	if (!function->name || load.size > (size_t)(body->end - body->at))
		return false;
	function->start = load.start;
	function->size = load.size;
	if (load.size <= JIT_CODE_MAX)
		function->code = body->at;
	if (parser->lines_start == load.start && parser->lines.count <= JIT_LINES_SIZE_MAX) {
		function->lines = parser->lines.at;
		function->lines_size = parser->lines.count;
	}
	parser->lines.count = 0;
	remember_name(parser, load.index, function->name);
	return true;
}

/* Moving code relocates it, so only the name goes with it. */
static bool read_move(struct jit_parser *parser, struct body *body, struct jit_function *function)
{
	const struct indexed_name *known;
	struct dump_move move;

	if (!take_fixed(body, &move, sizeof(move)))
		return false;
	known = table_find(&parser->names, &move.index);
	function->name = known ? known->name : "[moved code]";
	function->start = move.to;
	function->size = move.size;
	return true;
}

static bool read_record(struct jit_parser *parser, const struct dump_record *record,
			struct body *body)
{
	struct jit_function function = { parser->has_times ? record->time : 0, .pid = parser->pid,
					 .image = JIT_IMAGE_NAME };

	if (record->type == DUMP_LINES)
		return read_lines(parser, body);
	if ((record->type == DUMP_LOAD && !read_load(parser, body, &function)) ||
	    (record->type == DUMP_MOVE && !read_move(parser, body, &function)))
		return false;
	if (!jit_extent_is_valid(function.start, function.size))
		return !function.size;
	parser->take(parser->context, &function);
	return true;
}

static void note_damage(struct jit_parser *parser, const char *what, bool stops)
{
	if (!*parser->damage.text || stops)
		error_format(&parser->damage, "%s at byte %" PRIu64, what, parser->offset);
	parser->stopped |= stops;
}

/* These two return how much they consumed, which is nothing if more of the file is needed. */
static size_t parse_header(struct jit_parser *parser, struct body body)
{
	size_t size = body.end - body.at;
	struct dump_header header;

	if (!take_fixed(&body, &header, sizeof(header)))
		return 0;
	if (header.magic != MAGIC || header.size < sizeof(header) ||
	    header.size > RECORD_SIZE_MAX) {
		note_damage(parser, "there is no little-endian jitdump header", true);
		return 0;
	}
	parser->has_times = !(header.flags & FLAG_ARCH_TIMESTAMPS);
	parser->line_bias = header.padding == V8_PADDING ? V8_LINE_BIAS : 0;
	parser->names = TABLE(struct indexed_name, index);
	return header.size <= size ? header.size : 0;
}

static size_t parse_record(struct jit_parser *parser, struct body body)
{
	const u8 *start = body.at;
	struct dump_record record;

	if (!take_fixed(&body, &record, sizeof(record)))
		return 0;
	if (record.size < sizeof(record) || record.size > RECORD_SIZE_MAX) {
		note_damage(parser, "a record has an impossible size", true);
		return 0;
	}
	if (record.size > (size_t)(body.end - start))
		return 0;
	body.end = start + record.size;
	if (!read_record(parser, &record, &body)) {
		parser->lines.count = 0;
		note_damage(parser, "a record is malformed", false);
	}
	return record.size;
}

void jitdump_parse(struct jit_parser *parser, const u8 *data, size_t size, bool is_last)
{
	struct body rest = { data, data + size };

	for (size_t used = 1; used && !parser->stopped; rest.at += used) {
		used = parser->offset ? parse_record(parser, rest) : parse_header(parser, rest);
		parser->offset += used;
	}
	if (is_last && !parser->stopped && rest.at < rest.end)
		note_damage(parser, "it is cut short", true);
}

void jit_parser_free(struct jit_parser *parser)
{
	vec_free(&parser->lines);
	table_clear(&parser->names);
}
