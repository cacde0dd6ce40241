// SPDX-License-Identifier: MIT
/* Parses /tmp/perf-PID.map. Each line is "START SIZE NAME", with both numbers in hexadecimal. */
#include <ctype.h>

#include "base/text.h"
#include "image/jit_function.h"

#define LINE_MAX_SIZE (JIT_NAME_MAX + 64)
/* A line that has not ended after this much is not text. */
#define UNENDED_MAX MIB

static bool take_number(char **text, u64 *number)
{
	char *start = *text + strspn(*text, " \t");

	*number = strtoull(start, text, 16);
	return isxdigit((u8)*start) && isblank((u8) * *text);
}

static void parse_line(struct jit_parser *parser, const u8 *data, size_t size)
{
	struct jit_function function = { .pid = parser->pid, .image = JIT_IMAGE_NAME };
	char line[LINE_MAX_SIZE] = "", *rest;

	memcpy(line, data, min(size, sizeof(line) - 1));
	rest = text_trim(line);
	parser->line_number++;
	if (!*rest)
		return;
	if (!take_number(&rest, &function.start) || !take_number(&rest, &function.size)) {
		if (!*parser->damage.text)
			error_format(&parser->damage, "line %" PRIu64 " is not START SIZE NAME",
				     parser->line_number);
		return;
	}
	function.name = text_trim(rest);
	if (jit_extent_is_valid(function.start, function.size))
		parser->take(parser->context, &function);
	else if (function.size && !*parser->damage.text)
		error_format(&parser->damage, "line %" PRIu64 " has an impossible size",
			     parser->line_number);
}

void perf_map_parse(struct jit_parser *parser, const u8 *data, size_t size, bool is_last)
{
	while (size && !parser->stopped) {
		const u8 *newline = memchr(data, '\n', size);
		size_t length = newline ? (size_t)(newline + 1 - data) : size;

		if (length > UNENDED_MAX) {
			parser->stopped = true;
			error_format(&parser->damage, "line %" PRIu64 " does not end",
				     parser->line_number + 1);
			return;
		}
		if (!newline && !is_last)
			return;
		parse_line(parser, data, length);
		parser->offset += length;
		data += length;
		size -= length;
	}
}
