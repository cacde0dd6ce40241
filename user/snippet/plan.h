/* SPDX-License-Identifier: MIT */
/* The plan for running a snippet, which the generated program and the parent both follow. */
#ifndef SNIPPET_PLAN_H
#define SNIPPET_PLAN_H

#include <sys/resource.h>
#include <time.h>

#include "snippet/expand.h"

/* The file name to which the harness's own lines are attributed. */
#define HARNESS_FILE "<harness>"
#define METER_EVENTS_MAX 16
#define CHAIN_LENGTH 100 /* additions in the short chain's loop */
#define CHAIN_ITERATIONS 400

/* The child's descriptors: its memory, and then a leader for each group of counters. */
enum {
	CHILD_FD_MEMORY = 3,
	CHILD_FD_GROUPS
};

enum label {
	LABEL_SYSTEM,  /* makes the system call that is in the registers, and stops */
	LABEL_PREPARE, /* sets memory and registers, runs the set-up, and falls through */
	LABEL_BEGIN,   /* takes a reading, and jumps to the next scheduled label */
	LABEL_SHORT,   /* these four end with a reading, and jump likewise */
	LABEL_LONG,
	LABEL_SHORT_CHAIN,
	LABEL_LONG_CHAIN,
	LABEL_CHECK, /* runs a short loop body once, then stops for a check */
	LABEL_CHECK_BODY,
	LABEL_STOP,
	LABEL_COPY, /* the bounds of the first copy */
	LABEL_COPY_END,
	LABEL_COUNT
};

/* What read() gives for a group. */
struct group_reading {
	u64 count, enabled, running, values[METER_EVENTS_MAX];
};

struct reading {
	struct timespec time;
	struct rusage usage;
	struct group_reading groups[METER_EVENTS_MAX];
};

/* The harness's data, in the child. */
struct area {
	u64 labels[LABEL_COUNT];
	u64 cursor, schedule[4];
	struct reading before, after;
	_Alignas(CACHE_LINE) u8 saved[CACHE_LINE + (BANK_SIZE + 2) * REGISTER_SIZE_MAX];
};

/* A mapping of the memory file. */
struct memory_region {
	u64 address, size, offset;
	u32 line;    /* of its directive, or zero */
	bool refill; /* refill before each run, from the copy at @offset + memory_size */
};

struct plan {
	const struct snippet *snippet;
	struct expansion expansion;
	u64 copies, iterations; /* of a short run; a long one has twice the copies */
	int loop_register;	/* or -1, for no loop */
	unsigned int groups;	/* of counters */

	u64 code, area, stack, scratch; /* addresses; @scratch may be zero */
	VEC(struct memory_region) regions;
	u64 memory_size;
	int memory_fd;
};

#define area_address(plan, member) ((plan)->area + offsetof(struct area, member))

/* Chooses registers and addresses, and fills the memory. Call plan_free() even on failure. */
int plan_make(struct plan *plan, const struct snippet *snippet, bool loop, bool independent,
	      struct error *err);
/* Sets the copies and iterations, once it is known that a copy has @instructions. */
int plan_repeat(struct plan *plan, u64 instructions, u64 least, struct error *err);
void plan_free(struct plan *plan);

/* These write the program that follows @plan, for the assembler and for the linker. */
void program_write_source(FILE *out, const struct plan *plan);
void program_write_script(FILE *out, const struct plan *plan);

#endif
