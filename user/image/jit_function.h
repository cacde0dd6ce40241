/* SPDX-License-Identifier: MIT */
/* What a JIT compiler says about the code that it makes, in a perf map or a jitdump file. */
#ifndef IMAGE_JIT_FUNCTION_H
#define IMAGE_JIT_FUNCTION_H

#include "base/error.h"
#include "base/table.h"

#define JIT_IMAGE_NAME "[jit]"
#define BPF_IMAGE_NAME "[bpf]"

#define JIT_FUNCTIONS_MAX 131072 /* in one recording */
#define JIT_NAME_MAX (4 * KIB)	 /* a longer name is cut */
#define JIT_SIZE_MAX (16 * MIB)
/* A function with more code or more lines than this keeps its name, but not those. */
#define JIT_CODE_MAX (512 * KIB)
#define JIT_LINES_SIZE_MAX (256 * KIB)

/* A function's lines are a series of these. Each is followed by its file's name and a zero byte. */
struct jit_line {
	u32 offset; /* in the function; the line lasts until the next one */
	u32 number;
};

/* It does not own what it points to. */
struct jit_function {
	u64 time; /* when it was loaded; zero if that is not known */
	u64 start, size;
	s32 pid;
	const char *name;
	const char *image; /* the name to show as its image's */
	const u8 *code;	   /* @size bytes, or NULL */
	const u8 *lines;   /* an empty file name repeats the previous one */
	size_t lines_size;
};

/* Reads one file, which may still be growing. Set the first three members, and zero the rest. */
struct jit_parser {
	void (*take)(void *context, struct jit_function *function);
	void *context;
	s32 pid;

	u64 offset;	     /* how much of the file has been consumed */
	bool stopped;	     /* nothing after the damage can be read */
	struct error damage; /* describes the first; empty if there is none */

	/* For perf_map.c. */
	u64 line_number;
	/* For jitdump.c. */
	bool has_times;
	u64 line_bias;
	u64 lines_start; /* of the function that @lines are for */
	VEC(u8) lines;
	struct table names; /* by the index that a move refers to */
};

/* These take the file from @offset on, and consume its whole lines or records. */
typedef void jit_parse_fn(struct jit_parser *parser, const u8 *data, size_t size, bool is_last);
jit_parse_fn perf_map_parse, jitdump_parse;

void jit_parser_free(struct jit_parser *parser);

/* Tells the user of any damage to the file at @path. */
static inline void jit_parser_notify(const struct jit_parser *parser, const char *path,
				     notice_fn *notice)
{
	if (*parser->damage.text)
		notify(notice, "%s is damaged, so %s generated code has no name: %s", path,
		       parser->stopped ? "later" : "some", parser->damage.text);
}

static inline void jit_notify_too_many(notice_fn *notice)
{
	notify(notice,
	       "there are more than %d generated functions, so the later ones have no names",
	       JIT_FUNCTIONS_MAX);
}

/* Whether @path is named like a jitdump file, which a runtime maps as code to announce it. */
bool jitdump_is_named(const char *path);

static inline bool jit_extent_is_valid(u64 start, u64 size)
{
	return size && size <= JIT_SIZE_MAX && start + size > start;
}

#endif
