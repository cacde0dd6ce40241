/* SPDX-License-Identifier: MIT */
/* Makes copies of a snippet's lines: each with its own labels, and registers for placeholders. */
#ifndef SNIPPET_EXPAND_H
#define SNIPPET_EXPAND_H

#include <stdio.h>

#include "snippet/source.h"

/* The subsection that is being written. */
#define HOLE_SYMBOL ".Lbench.hole"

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

/* All zeros to begin with. It points into the snippet. */
struct expansion {
	const struct snippet *snippet;
	VEC(struct word) labels; /* sorted */
	VEC(struct slot) slots;
	u32 taken[BANK_COUNT]; /* masks of the registers that the snippet or the runner has */
	u32 named;	       /* the general ones that its lines name, or that are live */
	unsigned int groups;   /* sets of registers, which the copies use in turn */
	bool scalable;	       /* it uses such a register */
};

void expansion_survey(struct expansion *expansion, const struct snippet *snippet);
/* Takes a register that nothing else has, from @first on if it can. -1 if there is none. */
int expansion_take(struct expansion *expansion, enum bank bank, unsigned int first);
/* A general register from @first on that has a value, but that no line names. -1 likewise. */
int expansion_spare(const struct expansion *expansion, unsigned int first);
/* Gives the slots one set of registers, or as many @independent sets as there can be. */
int expansion_assign(struct expansion *expansion, bool independent, struct error *err);
void expansion_free(struct expansion *expansion);

/* A line with a placeholder is written for each group. */
void expansion_write_setup(FILE *out, const struct expansion *expansion);
void expansion_write_copy(FILE *out, const struct expansion *expansion, u64 copy);

/* Makes the assembler say that the next line is the snippet's line @number. */
void write_line_mark(FILE *out, const char *name, u32 number);
void write_pattern(FILE *out, const char *pattern, unsigned int number);
void write_register(FILE *out, const struct placeholder *placeholder, unsigned int number);

#endif
