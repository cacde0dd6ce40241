// SPDX-License-Identifier: MIT
#include "capture/names/names.h"

#include "base/clock.h"
#include "format/functions.h"
#include "image/jit_list.h"

#define WRITES_MAX 16384
#define OFFSETS_MAX 65536
#define OFFSET_PERIOD_NS (NS_PER_SECOND / 10)
/* A runtime that does not buffer its map writes a line at most this long after the code. */
#define NAMING_DELAY_NS (NS_PER_SECOND / 10)

struct code_write {
	u64 time;
	struct extent addresses;
};

/* NTP slews the clock of a jitdump's times, and the file may be written long after them. */
struct clock_offset {
	u64 monotonic, to_raw;
};

/* It was written to its file between these times. */
struct unwritten_function {
	struct record *record;
	u64 after, before;
};

struct named_program {
	struct name_source *source;
	u64 since; /* when it first had generated code */
	u64 read_before_last, read_last;
	bool inherits_code, needs_code, exited, ended;
	struct jit_list list;
	VEC(struct clock_offset) offsets;
	VEC(struct code_write) writes; /* the latest ones */
	VEC(struct unwritten_function) unwritten;
};

static struct named_program *program_of(const struct names *names, s32 pid)
{
	vec_for_each(program, &names->programs)
		if ((*program)->source->parser.pid == pid && !(*program)->exited)
			return *program;
	return NULL;
}

static void take_function(void *context, struct jit_function *function)
{
	struct named_program *program = context;
	size_t next = vec_partition(&program->offsets, offset, offset->monotonic < function->time);

	if (program->unwritten.count > JIT_FUNCTIONS_MAX)
		return;
	if (function->time)
		function->time += program->offsets.at[min(next, program->offsets.count - 1)].to_raw;
	vec_push(&program->unwritten,
		 (struct unwritten_function){ function_to_record(function),
					      program->read_before_last, clock_now() });
}

void names_follow(struct names *names, u64 time, struct name_source *source)
{
	struct named_program *program = program_of(names, source->parser.pid);

	if (!program) {
		program = xnew(struct named_program);
		program->since = program->read_last = time;
		vec_push(&names->programs, program);
	}
	/* A jitdump file says all that a map does. */
	if (!program->source || (source->is_dump && !program->source->is_dump))
		swap(program->source, source);
	program->source->parser.take = take_function;
	program->source->parser.context = program;
	name_source_close(source);
}

void names_fork(struct names *names, u64 time, s32 parent, s32 child)
{
	const struct named_program *program = program_of(names, parent);
	struct name_source *source = program ? name_source_of_child(program->source, child) : NULL;

	names_end(names, child);
	if (!source)
		return;
	names_follow(names, time, source);
	program_of(names, child)->inherits_code = true;
}

void names_need_code(struct names *names, s32 pid)
{
	struct named_program *program = program_of(names, pid);

	if (program)
		program->needs_code = true;
}

void names_code_written(struct names *names, u64 time, s32 pid, struct extent addresses)
{
	struct named_program *program = program_of(names, pid);

	if (!program)
		return;
	if (program->writes.count == WRITES_MAX)
		vec_drop_first(&program->writes, WRITES_MAX / 2);
	vec_push(&program->writes, (struct code_write){ time, addresses });
}

void names_end(struct names *names, s32 pid)
{
	struct named_program *program = program_of(names, pid);

	if (program)
		program->exited = true;
}

void names_write(struct names *names, const struct jit_function *function)
{
	struct record *record __free(memory) = NULL;

	if (names->written++ == JIT_FUNCTIONS_MAX)
		jit_notify_too_many(names->notice);
	if (names->written > JIT_FUNCTIONS_MAX)
		return;
	record = function_to_record(function);
	spool_put(names->spool, record);
}

static bool writes_to(const struct code_write *write, const struct jit_function *function,
		      u64 least)
{
	return max(write->addresses.start, function->start) + least <=
	       min(write->addresses.end, function->start + function->size);
}

static u64 first_write(const struct named_program *program, const struct jit_function *function)
{
	vec_for_each(write, &program->writes)
		if (writes_to(write, function, 1))
			return write->time;
	return program->since;
}

/*
 * Finds the write, after @earlier and of at @least so many bytes, that a line of a map describes.
 * That is the first from around when the line was written. If the line was delayed, it is the last
 * before it, and *@is_recent is false. Returns zero if there is none.
 */
static u64 find_write(const struct named_program *program, const struct unwritten_function *line,
		      const struct jit_function *function, u64 earlier, u64 least, bool *is_recent)
{
	const struct code_write *writes = program->writes.at;
	u64 found = 0;

	*is_recent = false;
	for (size_t i = program->writes.count; i-- && writes[i].time > earlier;) {
		bool recent = writes[i].time + NAMING_DELAY_NS >= line->after;

		if (found && !recent)
			break;
		if (writes[i].time <= line->before && writes_to(&writes[i], function, least)) {
			found = writes[i].time;
			*is_recent = recent;
		}
	}
	return found;
}

/* Returns when a function that has no time began, or zero if later writes are needed to tell. */
static u64 infer_time(const struct named_program *program, const struct unwritten_function *line,
		      const struct jit_function *function, u64 earlier, u64 now)
{
	bool is_recent;
	u64 time;

	if (!earlier && !program->inherits_code)
		return find_write(program, line, function, 0, function->size / 2 + 1, &is_recent) ?:
			       program->since;
	/* Until a child writes there, what runs at this address is its parent's function. */
	if (!earlier)
		return find_write(program, line, function, 0, 1, &is_recent) ?:
			       (now < line->before ? 0 : program->since);
	/* That name came before its code, whose write must not be taken for this function's. */
	if (earlier == program->since)
		earlier = first_write(program, function);
	time = find_write(program, line, function, earlier, 1, &is_recent);
	if (!is_recent && now < line->before)
		return 0;
	return time ?: max(line->after, earlier);
}

/* Returns false if its time cannot be told yet. */
static bool write_function(struct names *names, struct named_program *program,
			   const struct unwritten_function *unwritten, u64 now)
{
	struct jit_function function;
	enum jit_novelty novelty;
	u64 earlier;

	function_from_record(unwritten->record, &function);
	novelty = jit_list_check(&program->list, &function, &earlier);
	if (novelty == JIT_REPEATED && !function.time)
		return true;
	if (!program->needs_code || (novelty != JIT_NEW && !function.time))
		function.code = NULL;
	function.time = function.time ? max(function.time, program->since) :
					infer_time(program, unwritten, &function, earlier, now);
	if (!function.time)
		return false;
	if (names->written < JIT_FUNCTIONS_MAX)
		jit_list_add(&program->list, &function);
	names_write(names, &function);
	return true;
}

static void read_clocks(struct named_program *program)
{
	u64 monotonic = clock_ns(CLOCK_MONOTONIC);

	if (program->offsets.count &&
	    monotonic - vec_last(&program->offsets)->monotonic < OFFSET_PERIOD_NS)
		return;
	if (program->offsets.count == OFFSETS_MAX)
		vec_drop_first(&program->offsets, OFFSETS_MAX / 2);
	vec_push(&program->offsets,
		 (struct clock_offset){ monotonic, clock_from_monotonic(monotonic) - monotonic });
}

static void update(struct names *names, struct named_program *program, u64 time)
{
	bool ends = program->exited || time == UINT64_MAX;
	size_t done = 0;

	program->read_before_last = program->read_last;
	program->read_last = clock_now();
	read_clocks(program);
	name_source_read(program->source, program->exited, names->notice);
	while (done < program->unwritten.count &&
	       write_function(names, program, &program->unwritten.at[done],
			      ends ? UINT64_MAX : time))
		free(program->unwritten.at[done++].record);
	vec_drop_first(&program->unwritten, done);
	if (ends)
		jit_parser_notify(&program->source->parser, program->source->path, names->notice);
	program->ended = ends;
}

static void program_free(struct named_program *program)
{
	vec_for_each(unwritten, &program->unwritten)
		free(unwritten->record);
	vec_free(&program->unwritten);
	vec_free(&program->writes);
	vec_free(&program->offsets);
	jit_list_free(&program->list);
	name_source_close(program->source);
	free(program);
}

void names_update(struct names *names, u64 time)
{
	size_t kept = 0;

	vec_for_each(program, &names->programs) {
		update(names, *program, time);
		if ((*program)->ended)
			program_free(*program);
		else
			names->programs.at[kept++] = *program;
	}
	names->programs.count = kept;
}

void names_free(struct names *names)
{
	vec_for_each(program, &names->programs)
		program_free(*program);
	vec_free(&names->programs);
}
