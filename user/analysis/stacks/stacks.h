/* SPDX-License-Identifier: MIT */
/* Each thread's call stack, rebuilt from the events of a trace. */
#ifndef ANALYSIS_STACKS_STACKS_H
#define ANALYSIS_STACKS_STACKS_H

#include "analysis/stacks/calls.h"
#include "decode/event.h"

#define FINE_TICKS 1000

/* How a function came to be on the stack. */
enum frame_entry {
	ENTRY_UNSEEN, /* before the trace, or in a gap */
	ENTRY_CALL,
	ENTRY_JUMP, /* a tail call: it returns for its caller too */
	ENTRY_SIGNAL,
	ENTRY_SIGNAL_RETURN, /* the code that a signal handler returns to */
	ENTRY_EXCEPTION,
};

/* Where a function has put the stack pointer. */
enum frame_sp {
	FRAME_SP_OWN,
	FRAME_SP_LOADED, /* perhaps on another stack, so its return or jump is a switch */
	FRAME_SP_LENT,	 /* and it has made a call there */
};

struct frame {
	u64 low, high; /* addresses that are known to be the routine's */
	struct call_node *node;
	struct call_node **guess; /* where that of its next callee is kept */
	u64 resume; /* where it goes on: after its call, or where an exception struck */
	struct routine *routine;
	u64 bias;     /* an address less its offset in routine->image */
	u64 start;    /* in time */
	u64 landmark; /* where its call of setjmp() returned */
	enum frame_entry entry;
	u8 sp;		    /* enum frame_sp */
	bool cut;	    /* not all of this call was seen, or its start is not known */
	bool transient : 1; /* a stub, which gives way to where it leads */
	bool over : 1;	    /* an exception has passed it */
	bool counted : 1;   /* it was entered at its first instruction, which makes it a call */
	bool announced : 1; /* to take_entry(), and it has had no slice since */
	bool continued : 1; /* it has had a slice */
	bool resumed : 1;   /* after a switch, so its slice begins at the thread's @resumed */
	bool first : 1;	    /* a coroutine began with it, so it has no caller */
	bool goes_on : 1;   /* it is set aside, but only what the kernel did is missing */
};

typedef VEC(struct frame) frames_t; /* outermost first */

/* How the last instruction left. Where it led shows with the next. */
enum step {
	STEP_ON,
	STEP_JUMP,
	STEP_INDIRECT_JUMP,
	STEP_CALL,
	STEP_RETURN,
	STEP_EXCEPTION,
	STEP_EXCEPTION_RETURN,
};

struct stack_thread {
	s32 tid;    /* or NO_TID */
	u32 source; /* for the threads that every CPU has: the idle one, and that with no ID */
	u32 birth;  /* as in struct thread, or zero */
	const struct thread *thread; /* NULL if the input does not describe it */
	s32 cpu;		     /* where it first ran, or NO_CPU */
	u32 index;		     /* from 0, in order of appearance */
	u64 instructions;
	u64 first, now; /* in the unit of the calls */

	frames_t frames;
	VEC(frames_t) aside;	       /* from before a gap, which it may come back to */
	struct coroutines *coroutines; /* its process's */
	struct resumption *resumption; /* while it is not known which of those is running */
	u64 resumed;		       /* when it last resumed one */
	bool goroutine;		       /* what it resumed was one */
	s64 level;		       /* of the innermost frame */
	s64 level_aside;	       /* of the innermost frame that goes on */
	enum step step;
	u64 next;	/* where the step leads, or NO_ADDRESS */
	bool broken;	/* what comes next may not follow on */
	bool lost;	/* and code may have run meanwhile */
	bool lost_user; /* even in user space */
	enum gap_reason reason;
	u64 gaps_seen;
};

/* One call, or a part of one between gaps or switches. Callees come before their callers. */
struct slice {
	const struct stack_thread *thread;
	struct routine *routine;
	u64 start, end; /* in the unit of the calls */
	s64 level;	/* one more than its caller's */
	bool cut;	/* it is only a part */
	bool announced; /* take_entry() has seen its start */
	bool counted;	/* as a call: only the first part of one is */
};

struct stacks {
	struct calls calls;

	/* Set beforehand, if at all. */
	/* Its innermost frame has just been entered. That frame's slice follows its callees'. */
	void (*take_entry)(void *context, const struct stack_thread *thread);
	void (*take_slice)(void *context, const struct slice *slice);
	/* A gap begins at the thread's @now, and it has run again since. */
	void (*take_gap)(void *context, const struct stack_thread *thread, enum gap_reason reason);
	void *context;
	bool untimed; /* count time in instructions even where there are timestamps */
	/*
	 * No two of a thread's calls begin or end at the same timestamp: the later is put off.
	 * Ticks are then counted in FINE_TICKS, and from the first.
	 */
	bool distinct;

	struct table threads;	/* of struct stack_thread */
	struct table processes; /* of struct coroutines */
	const struct trace_clock *clock;
	u64 first_tick;
	u64 held; /* as the tracks count it, up to the last of @calls.holds */
	VEC(struct stack_track) tracks;
	u64 gaps;		/* those that are of no one source */
	u64 user_gap;		/* the number of the last of them in which user code may have run */
	enum gap_reason reason; /* of the last of them */
	bool ordered;		/* timestamps put the threads' events in order */
	bool timed;
};

/* @clock is the input's, which need not be set yet. */
void stacks_init(struct stacks *stacks, const struct trace_clock *clock);
/* Takes every event, in order. @stacks is a struct stacks. */
void stacks_add(void *stacks, const struct event *event);
/* Ends every stack. */
void stacks_end(struct stacks *stacks);
void stacks_free(struct stacks *stacks);

/*
 * The thread of @runner, whose ID must be above zero; NULL if it has not run. Until stacks_end(),
 * its @frames are its stack as of the last event. After an exception the innermost @resume is its
 * return address, and a branch that led straight to it has been followed, even to where nothing is
 * mapped.
 */
const struct stack_thread *stacks_thread(const struct stacks *stacks, const struct runner *runner);

#define THREAD_LABEL_MAX 32

/* Its name, or else what is known of it. */
const char *stack_thread_label(const struct stack_thread *thread, char text[THREAD_LABEL_MAX]);

#endif
