/* SPDX-License-Identifier: MIT */
/* A made-up program, whose events are given to the call stacks one instruction at a time. */
#ifndef SUPPORT_WORLD_H
#define SUPPORT_WORLD_H

#include "analysis/stacks/stacks.h"
#include "image/machine.h"

/* The functions are called a to z. Each is this many instructions long. */
#define LENGTH 16
#define FUNCTIONS 26
#define BASE 0x10000
/* In a script, a function's capital letter stands for a copy of it in the kernel. */
#define KERNEL_BASE 0xffff800000010000

struct world {
	struct machine *machine;
	struct mapping mapping, kernel;
	struct source source;
	struct track track;
	struct trace_clock clock;
	struct stacks stacks;
	struct functions functions;
	enum sp_effect sp_effect; /* of the next instruction */
	bool in_kernel;		  /* likewise */
	u64 self[FUNCTIONS], calls[FUNCTIONS];
};

u64 address_of(int function, int instruction);
void world_init(struct world *world);
/* One instruction, which is an indirect branch unless it is INSN_NONE. */
void run(struct world *world, int function, int instruction, enum insn_kind kind);
/* Has the process be one whose start was seen. It must have run. */
void world_know_start(struct world *world);
void world_finish(struct world *world);
void world_free(struct world *world);
const struct stack_function *stack_function_of(struct world *world, int function);

/*
 * "b3" runs instruction 3 of b. After it, ">" makes that a call, "<" a return, "^" a jump and "~"
 * an exception return. Before it, "=" has it load the stack pointer, and "_" restore that from the
 * frame pointer. Alone, "!" is an exception, "|" a stop, "?" a gap, "#" a gap of no one source,
 * "%" a swap, "$" is world_know_start(), "@2" is a switch to thread 2, and "&" to a new thread with
 * the same ID. "*" says that the trace is filtered. "+" says that it follows threads, and makes Y
 * the module's swap and Z the scheduler. "-" is a lost segment whose gap is yet to be seen.
 * "!b0" is an exception before b0 runs. "]" leaves the selection, and "[" enters it.
 */
void play(struct world *world, const char *script);
/*
 * The folded stacks, and after "/" the functions that have durations, with their greatest. That
 * has a "+" if it leaves out calls.
 */
const char *outcome(const char *script);

/* Only the durations. */
static inline const char *timed(const char *script)
{
	return strchr(outcome(script), '/') + 1;
}

#endif
