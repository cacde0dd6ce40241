/* SPDX-License-Identifier: MIT */
/* Makes copies of a snippet's lines: each with its own labels, and registers for placeholders. */
#ifndef SNIPPET_EXPAND_H
#define SNIPPET_EXPAND_H

#include <stdio.h>

#include "snippet/source.h"

/* An assembler symbol that holds the number of the subsection being written. */
#define SUBSECTION_SYMBOL ".Lbench.hole"

struct word {
	const char *text;
	size_t length;
};

/* `{x:a}` and `{w:a}` are one register. */
struct slot {
	const struct placeholder *placeholder; /* the first that named it */
	struct word tag;
	u8 registers[BANK_SIZE]; /* for each group */
};

/* Start with a zeroed struct. It points into the snippet. */
struct expansion {
	const struct snippet *snippet;
	VEC(struct word) labels; /* sorted */
	VEC(struct slot) slots;
	u32 taken[BANK_COUNT]; /* masks of the registers that the snippet or harness uses */
	u32 named;	       /* general registers that the lines name, or that are live in */
	unsigned int groups;   /* sets of registers, which the copies use in turn */
	bool scalable;	       /* the snippet uses an SVE register */
};

void expansion_survey(struct expansion *expansion, const struct snippet *snippet);
/* Allocates an unused register, from @first up if possible. Returns -1 if there is none. */
int expansion_take(struct expansion *expansion, enum bank bank, unsigned int first);
/* Finds a general register, from @first up, that no line names and is not live in; or -1. */
int expansion_spare(const struct expansion *expansion, unsigned int first);
/* Allocates one set of registers to the slots or, if @independent, as many sets as fit. */
int expansion_assign(struct expansion *expansion, bool independent, struct error *err);
void expansion_free(struct expansion *expansion);

/* A line with a placeholder is written for each group. */
void expansion_write_setup(FILE *out, const struct expansion *expansion);
void expansion_write_copy(FILE *out, const struct expansion *expansion, u64 copy);

/* Makes the assembler attribute the next line to line @number of @name. */
void write_line_mark(FILE *out, const char *name, u32 number);
void write_pattern(FILE *out, const char *pattern, unsigned int number);
void write_register(FILE *out, const struct placeholder *placeholder, unsigned int number);

#endif
