/* SPDX-License-Identifier: MIT */
/* A snippet as its author wrote it: lines of assembly, and directives in comments. */
#ifndef SNIPPET_SOURCE_H
#define SNIPPET_SOURCE_H

#include "arch/harness.h"
#include "base/error.h"
#include "base/vec.h"

#define SYNTAX_DEFAULT ".att_syntax prefix"

struct snippet_line {
	char *text;
	u32 number;
	/* The syntax directive in force, or NULL. Lines are not assembled in source order. */
	const char *syntax;
};

struct register_value {
	struct machine_register reg;
	u8 bytes[REGISTER_SIZE_MAX]; /* least significant first */
	u32 line;
};

struct memory_value {
	char *name;
	u64 size;
	VEC(u8) pattern;
};

struct memory_map {
	size_t value; /* an index into snippet.values */
	u64 address;
	u32 line;
};

struct snippet {
	const struct harness *harness;
	char *name; /* safe to print */
	VEC(struct snippet_line) setup, body;
	VEC(struct register_value) registers;
	VEC(struct memory_value) values;
	VEC(struct memory_map) maps;
	const char *syntax; /* the last x86 syntax directive, or NULL */
	u32 directives;
	u32 live_in[BANK_COUNT]; /* masks */
	u64 address;		 /* of its code, or zero */
	int loop_register;	 /* or -1 */
};

/* Call snippet_free() even after a failure. A @path of "-" is standard input. */
int snippet_from_file(struct snippet *snippet, const char *path, struct error *err);
int snippet_from_text(struct snippet *snippet, const char *text, struct error *err);
void snippet_free(struct snippet *snippet);

/* Applies a directive of llvm-exegesis. @text is what follows the prefix. It is modified. */
int directive_apply(struct snippet *snippet, char *text, u32 line, struct error *err);

#endif
