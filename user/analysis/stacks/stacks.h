/* SPDX-License-Identifier: MIT */
/* Each thread's call stack, rebuilt from the events of a trace. */
#ifndef ANALYSIS_STACKS_STACKS_H
#define ANALYSIS_STACKS_STACKS_H

#include "analysis/stacks/calls.h"
#include "analysis/stacks/waits.h"
#include "analysis/stacks/within.h"
#include "base/relay.h"

#define FINE_TICKS 1000
#define SLICE_BATCH 256

/* How a function came to be on the stack. */
enum frame_entry {
	ENTRY_UNSEEN, /* before the trace, or in a gap */
	ENTRY_CALL,
	ENTRY_JUMP, /* a tail call: its return ends its caller too */
	ENTRY_SIGNAL,
	ENTRY_SIGNAL_RETURN, /* the code that a signal handler returns to */
	ENTRY_EXCEPTION,
};

/* Where a function has put the stack pointer. */
enum frame_sp {
	FRAME_SP_OWN,
	FRAME_SP_LOADED, /* perhaps on another stack, so its return or jump is a switch */
	FRAME_SP_LENT,	 /* it has also made a call on that stack */
};

struct frame {
	u64 low, high; /* addresses that are known to be the function's */
	struct call_node *node;
	u32 *guess; /* the hint for the node of its next callee */
	u64 resume; /* where it continues: after its call, or where an exception was taken */
	struct stack_function *function;
	u64 bias;	    /* an address minus its offset in the function's image */
	u64 start;	    /* the time at which it was entered */
	u64 setjmp_return;  /* where its call of setjmp() returned */
	u8 entry;	    /* enum frame_entry */
	u8 sp;		    /* enum frame_sp */
	bool cut;	    /* not all of this call was seen, or its start is not known */
	bool counted;	    /* it was entered at its first instruction, which makes it a call */
	bool transient;	    /* a stub, whose frame is replaced by that of its target */
	bool announced;	    /* take_entry() has seen it, and it has had no slice since */
	bool over;	    /* a C++ exception has unwound past it */
	bool continued : 1; /* it has had a slice */
	bool resumed : 1;   /* after a switch, so its slice begins at the thread's @resumed */
	bool first : 1;	    /* a coroutine began with it, so it has no caller */
	bool intact : 1;    /* it is set aside, but the gap hid only kernel code */
	bool outside;	    /* of the calls that the selection is within */
	u32 begun_on : 24;  /* if it is @resumed: the index of the thread that it began on */
	u32 number;	    /* for a call of a watched function, as in struct call_id; or zero */
	u64 begun_at;	    /* if it is @resumed: @start by the clock of that thread */
	u64 note;	    /* for the listener that has take_resumed() */
};

typedef VEC(struct frame) frames_t; /* outermost first */

/* Returns an address in the instruction from which @callee was entered. It must have a caller. */
static inline u64 frame_call_site(const struct frame *callee)
{
	return callee[-1].resume - (callee->entry == ENTRY_CALL || callee->entry == ENTRY_JUMP);
}

/* How the last instruction transferred control. The next instruction shows the target. */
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
	struct thread_key key;
	const struct thread *thread; /* NULL if the input does not describe it */
	s32 cpu;		     /* where it first ran, or NO_CPU */
	s32 latest_cpu;
	u32 index; /* from 0, in order of appearance */
	u64 instructions;
	u64 unselected; /* those of them that are outside the selection */
	bool excluded;	/* its time, CPU, process or ID is outside the selection */
	bool leaving;	/* it is taking the step out of that, which may end calls but begins none */
	u32 watched_calls;
	u64 first, now; /* in the unit given by struct calls */

	frames_t frames;
	VEC(frames_t) aside;	       /* stacks from before gaps, which the thread may return to */
	struct coroutines *coroutines; /* its process's */
	struct resumption *resumption; /* set while it is not known which coroutine is running */
	u64 resumed;		       /* when it last resumed one */
	s64 level;		       /* of the innermost frame */
	s64 level_aside; /* the level of the innermost intact frame that is set aside */
	enum step step;
	bool interrupted; /* its last exception was an interrupt */
	u64 next;	  /* where the step leads, or NO_ADDRESS */
	bool broken;	  /* the next instruction may not directly follow the last */
	bool lost;	  /* a gap may have hidden code that it ran */
	bool lost_user;	  /* that may include user-space code */
	enum gap_reason reason;
	u64 gaps_seen, drops_seen, losses_seen; /* the counts when it last began to run */
};

/* One call, or a part of one between gaps or switches. Callees come before their callers. */
struct slice {
	const struct stack_thread *thread;
	struct stack_function *function;
	u64 start, end; /* in the unit given by struct calls */
	s64 level;	/* one more than its caller's */
	bool cut;	/* it is only part of a call */
	bool announced; /* take_entry() has seen its start */
	bool counted;	/* it counts as a call, which only the first part does */
	bool slowest;	/* it ends its function's slowest call so far */
};

/* An analysis of the selected calls as they happen. Each callback is optional. */
struct stack_listener {
	/* The thread has entered a new innermost frame. Its slice comes after its callees'. */
	void (*take_entry)(void *context, const struct stack_thread *thread);
	/*
	 * It gets one at a time, as each ends. If every listener is @patient, it gets them later,
	 * up to SLICE_BATCH at a time, and perhaps on another thread. No two callbacks overlap.
	 */
	void (*take_slices)(void *context, const struct slice *slices, size_t count);
	/* Called when a thread runs again after a gap, which began at the thread's @now. */
	void (*take_gap)(void *context, const struct stack_thread *thread, enum gap_reason reason);
	void *context;
	bool patient;
	/*
	 * With timestamps, the thread runs again after untraced time, from its @now to @until. Its
	 * stack and its step are still as they were.
	 */
	void (*take_break)(void *context, const struct stack_thread *thread, u64 until);
	/* Follows that for each wait in that time. Its times are in the unit given by struct calls.
	 */
	void (*take_wait)(void *context, const struct stack_thread *thread,
			  const struct wait *wait);
	/* A call that spans a switch of stacks has ended whole. No slice has its @duration. */
	void (*take_resumed)(void *context, const struct frame *frame, u64 duration);
};

#define stacks_tell(stacks, callback, ...)            \
	vec_for_each(listener_, &(stacks)->listeners) \
		if (listener_->callback)              \
	listener_->callback(listener_->context, __VA_ARGS__)

struct stacks {
	struct calls calls;
	struct within within;
	struct waits waits;

	/* These are set before the first event. */
	bool no_durations; /* they are not wanted, and there are no listeners */
	bool untimed;	   /* count time in instructions even where there are timestamps */
	/*
	 * Gives every call start and end in a thread a distinct time, by delaying the later one.
	 * Raw ticks are then multiplied by FINE_TICKS, and counted from the first timestamp.
	 */
	bool distinct;

	VEC(struct stack_listener) listeners;
	struct table threads;	/* of struct stack_thread */
	struct table processes; /* of struct coroutines */
	const struct trace_clock *clock;
	u64 first_tick;
	u64 held; /* the tracks' held time, up to the last hold in @calls.holds */
	VEC(struct stack_track) tracks;
	u64 gaps;		/* the number of gaps that belong to no particular source */
	u64 drops;		/* the number of a source's gaps that may hide any thread */
	u64 user_gap;		/* the number of the last of them in which user code may have run */
	enum gap_reason reason; /* of the last of them */
	bool ordered;		/* timestamps put the threads' events in order */
	bool timed;
	struct effects *effects; /* NULL until there is an EVENT_PATHS */
	struct relay durations, slices;
};

#define STACKS_EVENTS (TRACE_EVENTS | BIT(EVENT_RUN) | BIT(EVENT_PATHS) | BIT(EVENT_WAIT))

/* Converts a timestamp to the unit given by struct calls. */
static inline u64 stacks_time(const struct stacks *stacks, u64 ticks)
{
	u64 time = trace_time(stacks->clock, ticks);

	if (unlikely(stacks->distinct) && !stacks->clock->known)
		time = (ticks - min(ticks, stacks->first_tick)) * FINE_TICKS;
	return time - min(time, stacks->calls.held);
}

/* @clock and *@executor belong to the input, which may set them later. @executor may be NULL. */
void stacks_init(struct stacks *stacks, const struct trace_clock *clock,
		 struct executor *const *executor);

/* For a user of the threads' frames alone: leaves out the work of the call tree and durations. */
static inline void stacks_keep_only_frames(struct stacks *stacks)
{
	stacks->no_durations = true;
	call_tree_make_flat(&stacks->calls.tree);
}

/* Call it before the first event. */
void stacks_listen(struct stacks *stacks, struct stack_listener listener);
/*
 * Takes the STACKS_EVENTS, in order. @stacks is a struct stacks. What is outside the selection
 * changes the stacks, but adds to no result.
 */
void stacks_add(void *stacks, const struct event *event);
/* Ends every stack. */
void stacks_end(struct stacks *stacks);
void stacks_free(struct stacks *stacks);

/*
 * Returns the thread of @runner, whose ID must be above zero, or NULL if it has not run. Until
 * stacks_end(), its @frames are its stack as of the last event. After an exception, the innermost
 * @resume is the exception's return address. A branch straight to that address has been followed,
 * even if nothing is mapped there.
 */
const struct stack_thread *stacks_thread(const struct stacks *stacks, const struct runner *runner);

/* Returns the thread that last ran on @track, or NULL. Only until stacks_end(). */
const struct stack_thread *stacks_running(const struct stacks *stacks, const struct track *track);

/* Returns the thread that @function's slowest call began on. A coroutine may end on another. */
static inline const struct stack_thread *
stacks_slowest_starter(const struct stacks *stacks, const struct stack_function *function)
{
	return stacks->threads.entries.at[function->slowest_begun_on];
}

/* Whether it is running inside the selection. */
static inline bool stack_thread_is_selected(const struct stacks *stacks,
					    const struct stack_thread *thread)
{
	if (!thread->frames.count)
		return !thread->excluded && !stacks->within.choice;
	return !thread->excluded && !vec_last(&thread->frames)->outside;
}

#define THREAD_LABEL_MAX 32

/* Writes the thread's name, or else its CPU or "unnamed", to @text. */
const char *stack_thread_label(const struct stack_thread *thread, char text[THREAD_LABEL_MAX]);

#endif
