/* SPDX-License-Identifier: MIT */
/* Reads an input's functions and their calls, from its trace or else from its samples. */
#ifndef CLI_STACK_READER_H
#define CLI_STACK_READER_H

#include "analysis/stacks/stacks.h"
#include "cli/reader.h"

struct stack_reader {
	struct reader *reader;
	struct stacks stacks;
	struct functions functions;
	bool flat; /* set beforehand for the functions alone, which is faster */
};

/* Opens @path. Settings of the stacks and their calls may follow. It needs stack_reader_free(). */
int stack_reader_open(struct stack_reader *stack_reader, struct reader *reader, const char *path,
		      struct error *err);
/* Set reader->profile.observe beforehand to see the events too; it must call stacks_add(). */
int stack_reader_read(struct stack_reader *stack_reader, struct error *err);
void stack_reader_free(struct stack_reader *stack_reader);

#endif
