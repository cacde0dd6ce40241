/* SPDX-License-Identifier: MIT */
/*
 * The functions that call stacks refer to while the trace is being read. In code without symbols,
 * function bounds are known only at the end. Until then each entry address has its own struct
 * stack_function, and several may turn out to be parts of one function.
 */
#ifndef ANALYSIS_STACKS_STACK_FUNCTIONS_H
#define ANALYSIS_STACKS_STACK_FUNCTIONS_H

#include "analysis/location.h"
#include "analysis/stacks/durations.h"
#include "base/table.h"

#define PLACE_BITS 15

/* Special ways of entering or leaving a function, which are recognised by its name. */
enum function_role {
	ROLE_PLAIN,
	ROLE_STUB,	   /* of a PLT, or a linker's veneer */
	ROLE_PLT_HEAD,	   /* leads to the dynamic linker's resolver */
	ROLE_SWITCH,	   /* part of the C library's longjmp() or context switch */
	ROLE_GO_MCALL,	   /* parks its goroutine, and calls a function on the scheduler's stack */
	ROLE_GO_MORESTACK, /* calls a function on that stack too, but the goroutine is not parked */
	ROLE_GO_RECOVERY,  /* returns from that stack to the goroutine that panicked */
	ROLE_SWAP,	   /* the module stops the trace inside it, and starts it again there */
	ROLE_SCHEDULE,	   /* Linux switches threads inside it */
	ROLE_NEW_THREAD,   /* where that switch returns to in a new thread */
	ROLE_IRQS,	   /* each function that it calls through a pointer handles an interrupt */
	ROLE_ONE_IRQ,	   /* only the first does */
	ROLE_SOFTIRQS,
	/* The roles from here on are handled on entry to the function. */
	ROLE_GO_PREEMPTS, /* parks the goroutine that called morestack() */
	ROLE_SETJMP,	  /* a later jump may come back to its return address */
	ROLE_UNWINDS_ON,  /* its caller has finished cleaning up after a C++ exception */
};

/* Whether such a function's frame is replaced by that of the function that it jumps to. */
static inline bool role_is_transient(enum function_role role)
{
	return role == ROLE_STUB || role == ROLE_PLT_HEAD;
}

/* Why a call has no duration. */
enum untimed {
	UNTIMED_START,
	UNTIMED_GAP,
	UNTIMED_END,
	UNTIMED_JUMP,
	UNTIMED_SELECTION,
	UNTIMED_OTHER,
	UNTIMED_COUNT
};

struct slowest_call {
	const struct stack_thread *thread; /* that it ended on */
	u64 bound;			   /* one more than its duration; zero if there is none */
	u64 start, end;		       /* in the unit of durations, each by its thread's clock */
	struct stack_function *caller; /* NULL if it is not known */
};

struct stack_function {
	const struct image *image;
	u64 start; /* a file offset */
	const struct symbol *symbol;
	u64 runtime;		 /* an address at which @start was mapped */
	u8 role;		 /* enum function_role */
	u8 untimed;		 /* a bit for each enum untimed that applies to a call of it */
	bool called;		 /* it was called, so it starts a function even without a symbol */
	bool watched;		 /* it has the name in stack_functions.watched */
	u32 node;		 /* a hint for its node in a flat call tree */
	bool entered_unseen : 1; /* a call of it began before the trace, or in a gap */
	bool uncounted : 1;	 /* @start turned out not to be a known function entry */
	u32 slowest_begun_on : 24, slowest_number; /* as in the frame of the next member's call */
	struct slowest_call slowest;

	/* These are complete after calls_finish(). */
	const struct function *flat; /* flat profile entry; NULL if unused or part of another */
	u64 total;		     /* its cost and its callees', counted once in a recursion */
	u64 outer_calls;	     /* calls that were not recursive */

	/* For calls.c and call_tree.c. */
	struct stack_function *whole;
	u64 open;

	/*
	 * Of the calls that were traced from start to end. Until stacks_end(), another thread may
	 * be adding to them, so they have their own cache line.
	 */
	struct durations durations __attribute__((aligned(CACHE_LINE)));
};

/* What is known about one address. */
struct place {
	const struct space *spaces[2];
	u64 address;
	u64 low,
		high; /* its symbol's addresses, or those between two symbols, within its mapping */
	const struct image *image;
	u64 bias; /* the address minus the file offset */
	/* NULL in code with no symbol, unless it was entered here. */
	struct stack_function *function;
};

struct stack_functions {
	struct table table;
	struct table entry_points;
	struct image *nowhere; /* the image for unmapped addresses */
	struct place *recent;
	const char *watched;   /* set beforehand: a name, as for function_matches(); or NULL */
	struct table binaries; /* for comparing names */
	u32 unnamed_called;    /* how many functions that have no symbol have been called */
};

void stack_functions_init(struct stack_functions *stack_functions);
void stack_functions_free(struct stack_functions *stack_functions);

/* Returns the function of the symbol that contains @offset, or else one that starts at @offset. */
struct stack_function *stack_functions_get(struct stack_functions *stack_functions,
					   const struct image *image, u64 offset, u64 runtime);
/* Whether @name is one of its names, or an address inside it. */
bool stack_function_matches(struct stack_functions *stack_functions,
			    const struct stack_function *function, const char *name);
/* Whether a program starts at @offset in @image. */
bool stack_functions_is_entry_point(struct stack_functions *stack_functions,
				    const struct image *image, u64 offset);

void place_fill(struct stack_functions *stack_functions, struct place *place,
		const struct code *code, u64 address);

void place_find_function(struct stack_functions *stack_functions, struct place *place);

/* The result is valid until the next call. */
static inline struct place *stack_functions_place(struct stack_functions *stack_functions,
						  const struct code *code, u64 address)
{
	struct place *place = &stack_functions->recent[mix(address, PLACE_BITS)];

	if (unlikely(place->address != address || place->spaces[0] != code->spaces[0] ||
		     place->spaces[1] != code->spaces[1] || !place->image))
		place_fill(stack_functions, place, code, address);
	if (unlikely(!place->function))
		place_find_function(stack_functions, place);
	return place;
}

static inline struct stack_function *place_function(struct stack_functions *stack_functions,
						    struct place *place)
{
	if (unlikely(!place->function))
		place->function = stack_functions_get(stack_functions, place->image,
						      place->address - place->bias, place->address);
	return place->function;
}

static inline void stack_function_set_called(struct stack_functions *stack_functions,
					     struct stack_function *function)
{
	stack_functions->unnamed_called += !function->called && !function->symbol;
	function->called = true;
}

static inline bool place_has_symbol(const struct place *place)
{
	return place->function && place->function->symbol;
}

/* Whether it is known to be a function's first instruction. */
static inline bool place_is_start(const struct place *place)
{
	return place->function && (place->function->symbol || place->function->called) &&
	       place->address - place->bias == place->function->start;
}

/* Whether it is known not to be a function's first instruction. */
static inline bool place_is_inside(const struct place *place)
{
	return place_has_symbol(place) && place->address - place->bias != place->function->start;
}

#endif
