/* SPDX-License-Identifier: MIT */
/* Turns decoder events into taken branches and exceptions, each with its source and target. */
#ifndef ANALYSIS_BRANCHES_H
#define ANALYSIS_BRANCHES_H

#include "decode/event.h"

enum branch_kind {
	BRANCH_CALL,
	BRANCH_RETURN,
	BRANCH_CONDITIONAL,
	BRANCH_JUMP,
	BRANCH_SYSCALL,
	BRANCH_SYSCALL_RETURN,
	BRANCH_FAULT,
	BRANCH_INTERRUPT,
	BRANCH_EXCEPTION_RETURN,
	BRANCH_TRACE_BEGIN,
	BRANCH_TRACE_END,
	BRANCH_KIND_COUNT
};

/* Returns the name that is used in machine-readable output. */
const char *branch_kind_name(enum branch_kind kind);

struct branch {
	enum branch_kind kind;
	u64 from, to;		   /* zero on the side that was not traced */
	const struct track *track; /* the state of the track at @from */
	const struct code *to_code;
};

/* Set @emit and @context, and leave the rest zero. */
struct branches {
	void (*emit)(void *context, const struct branch *branch);
	void *context;
	VEC(struct branch_state) states; /* by track */
};

/*
 * Takes every event of the trace, in order. The branches of an EVENT_RUN all get the time of its
 * end. @context is a struct branches.
 */
void branches_add(void *context, const struct event *event);
void branches_free(struct branches *branches);

#endif
