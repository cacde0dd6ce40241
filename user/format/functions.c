// SPDX-License-Identifier: MIT
#include "format/functions.h"

typedef VEC(u8) byte_list;

static void add_name(byte_list *tail, const char *name)
{
	size_t length = strnlen(name, JIT_NAME_MAX);

	vec_append(tail, name, length);
	vec_push(tail, 0);
}

struct record *function_to_record(const struct jit_function *function)
{
	struct ttr_function fixed = { function->start, function->size, function->pid,
				      function->code ? function->size : 0, function->lines_size };
	byte_list tail __free(vec) = { 0 };

	if (fixed.code_size)
		vec_append(&tail, function->code, fixed.code_size);
	if (fixed.lines_size)
		vec_append(&tail, function->lines, fixed.lines_size);
	add_name(&tail, function->image);
	add_name(&tail, function->name);
	return record_copy(RECORD(TTR_FUNCTION, function->time, &fixed, .tail = tail.at,
				  .tail_size = tail.count));
}

bool function_from_record(const struct record *record, struct jit_function *function)
{
	struct ttr_function fixed = record_fixed(record, struct ttr_function);
	u64 names = (u64)fixed.code_size + fixed.lines_size;
	const u8 *tail = record->tail;
	const char *image;

	if (!jit_extent_is_valid(fixed.start, fixed.size) || names >= record->tail_size ||
	    (fixed.code_size && fixed.code_size != fixed.size) || tail[record->tail_size - 1])
		return false;
	image = (const char *)tail + names;
	*function = (struct jit_function){ .time = record->time,
					   .start = fixed.start,
					   .size = fixed.size,
					   .pid = fixed.pid,
					   .name = image + strlen(image) + 1,
					   .image = image,
					   .code = fixed.code_size ? tail : NULL,
					   .lines = tail + fixed.code_size,
					   .lines_size = fixed.lines_size };
	return names + strlen(image) + 1 < record->tail_size;
}
