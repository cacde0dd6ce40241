/* SPDX-License-Identifier: MIT */
/*
 * Functions as a call stack knows them, while the trace is still being read. Where code has no
 * symbol the bounds of its functions are known only at the end, so a routine is then a place
 * where the code was entered, and several may turn out to be one function.
 */
#ifndef ANALYSIS_STACKS_ROUTINES_H
#define ANALYSIS_STACKS_ROUTINES_H

#include "analysis/profile/mix.h"
#include "analysis/stacks/durations.h"
#include "base/table.h"
#include "decode/flow/block.h"
#include "image/symbols.h"

#define PLACE_BITS 15

/* What its name says about how it is entered and left. */
enum routine_role {
	ROLE_PLAIN,
	ROLE_STUB,	   /* of a PLT, or a linker's veneer */
	ROLE_PLT_HEAD,	   /* leads to the dynamic linker's resolver */
	ROLE_SWITCH,	   /* a part of the C library's way to another context */
	ROLE_GO_MCALL,	   /* parks its goroutine, and calls a function on the scheduler's stack */
	ROLE_GO_MORESTACK, /* calls a function on that stack too, but the goroutine is not parked */
	ROLE_GO_RECOVERY,  /* goes back from there to the goroutine that panicked */
	/* The rest need attention as they are entered. */
	ROLE_GO_PREEMPTS, /* parks the goroutine that called morestack() */
	ROLE_SETJMP,	  /* a jump may come back to where it returns */
	ROLE_UNWINDS_ON,  /* its caller has cleaned up after an exception, and is over */
};

struct slowest_call {
	const struct stack_thread *thread;
	u64 start, end;		/* in the unit of durations, by the thread's clock */
	struct routine *caller; /* NULL if it is not known */
};

struct routine {
	const struct image *image;
	u64 start; /* a file offset */
	const struct symbol *symbol;
	u64 runtime; /* an address at which @start was mapped */
	enum routine_role role;
	bool called; /* so it is the start of a function, symbol or not */

	struct durations durations; /* of the calls that were seen whole */
	struct slowest_call slowest;
	bool entered_unseen; /* a call of it began before the trace, or in a gap */

	/* These are whole after calls_finish(). */
	const struct function *function; /* NULL if it cost nothing, or is part of another */
	u64 total;	 /* its cost and its callees', counted once in a recursion */
	u64 outer_calls; /* those that were not within another of its own */

	/* For calls.c and call_tree.c. */
	struct routine *whole;
	bool uncounted; /* @start has turned out not to be known as the start of a function */
	u64 open;
};

/* What is known about one address. */
struct place {
	const struct space *spaces[2];
	u64 address;
	u64 low, high; /* addresses around it that are of the same routine */
	const struct image *image;
	u64 bias;		 /* the address less the file offset */
	struct routine *routine; /* NULL in code with no symbol, unless it was entered here */
};

struct routines {
	struct table table;
	struct table entry_points;
	struct image *nowhere; /* stands for what is not mapped */
	struct place *recent;
};

void routines_init(struct routines *routines);
void routines_free(struct routines *routines);

/* The routine of the symbol that holds @offset, or else one that starts there. */
struct routine *routines_get(struct routines *routines, const struct image *image, u64 offset,
			     u64 runtime);
/* Whether a program starts at @place. */
bool routines_is_entry_point(struct routines *routines, const struct place *place);

void place_fill(struct routines *routines, struct place *place, const struct code *code,
		u64 address);

/* Valid until the next call. */
static inline struct place *routines_place(struct routines *routines, const struct code *code,
					   u64 address)
{
	struct place *place = &routines->recent[mix(address, PLACE_BITS)];

	if (unlikely(place->address != address || place->spaces[0] != code->spaces[0] ||
		     place->spaces[1] != code->spaces[1] || !place->image))
		place_fill(routines, place, code, address);
	return place;
}

static inline struct routine *place_routine(struct routines *routines, struct place *place)
{
	if (unlikely(!place->routine))
		place->routine = routines_get(routines, place->image, place->address - place->bias,
					      place->address);
	return place->routine;
}

static inline bool place_has_symbol(const struct place *place)
{
	return place->routine && place->routine->symbol;
}

/* Whether it is known to be a function's first instruction. */
static inline bool place_is_start(const struct place *place)
{
	return place->routine && (place->routine->symbol || place->routine->called) &&
	       place->address - place->bias == place->routine->start;
}

/* Whether it is known not to be a function's first instruction. */
static inline bool place_is_inside(const struct place *place)
{
	return place_has_symbol(place) && place->address - place->bias != place->routine->start;
}

#endif
