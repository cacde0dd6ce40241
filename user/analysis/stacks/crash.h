/* SPDX-License-Identifier: MIT */
/* Finds the call stack and the last calls and branches of the thread that triggered a flight
 * recording. */
#ifndef ANALYSIS_STACKS_CRASH_H
#define ANALYSIS_STACKS_CRASH_H

#include "analysis/branches.h"
#include "analysis/stacks/breakdown.h"
#include "analysis/stacks/firing.h"

#define CRASH_BRANCHES 32
#define CRASH_CALLS 40

struct crash_frame {
	struct location place;
	bool returns; /* @place is a return address, so its symbol is that of the byte before */
	u64 repeats;  /* above 1 in a recursion */
	bool traced;  /* false if it comes only from the frame pointer walk */
	enum frame_entry entry;
};

typedef VEC(struct crash_frame) crash_frames;

struct crash_branch {
	enum branch_kind kind;
	struct location from, to;
	u64 repeats;
};

struct crash {
	const struct trigger *trigger;

	/* After crash_finish(). */
	s32 tid;		     /* or NO_TID */
	const struct thread *thread; /* or NULL */
	bool guessed;		     /* the recorder did not learn which thread it was */
	bool reached;		     /* the trace goes up to the trigger */
	bool ran_on;	  /* the trace continues past it, so this may be another hit of the probe */
	bool has_kernel;  /* the trace includes kernel code */
	bool switched;	  /* the innermost frame was resumed by a switch of stacks */
	bool complete;	  /* the outermost frame is the program's first */
	u64 instructions; /* the thread's instruction count at the trigger */
	struct location timed;		   /* the function of a duration trigger */
	crash_frames frames;		   /* innermost first */
	VEC(struct crash_branch) branches; /* oldest first */
	/* Likewise, those that the functions on the stack have made. Each is from a return address.
	 */
	VEC(struct crash_branch) calls;

	/* The rest is for crash.c. */
	const struct input *input;
	struct stacks *stacks;
	struct breakdowns *breakdowns;
	struct firing firing;
	const struct stack_thread *stack;
	struct branches finder;
	struct table histories;
	struct thread_history *pending; /* its stack is copied once the stacks have the exception */
	u64 losses, exceptions;
};

/* Whether @trigger happened at a point in some thread. */
bool trigger_has_place(const struct trigger *trigger);

/* Returns the crash address of an input that has been read. Its image is NULL if it is unknown. */
struct location crash_site(const struct input *input);

/* @pass must feed @stacks too. A slow call is watched with @breakdowns. */
void crash_attach(struct crash *crash, struct pass *pass, struct stacks *stacks,
		  struct breakdowns *breakdowns);
void crash_finish(struct crash *crash);
/* The call that fired a duration trigger; or NULL. */
const struct breakdown *crash_slow_call(const struct crash *crash);
void crash_free(struct crash *crash);

#endif
