/* SPDX-License-Identifier: MIT */
/* The suspended stacks of one process, and the addresses at which each can be resumed. */
#ifndef ANALYSIS_STACKS_COROUTINES_H
#define ANALYSIS_STACKS_COROUTINES_H

#include "analysis/stacks/frames.h"

/* Beyond either limit the oldest are forgotten. Stacks with the same frames count as one. */
#define COROUTINES_MAX 1024
#define COROUTINE_FRAMES_MAX (4 * FRAMES_MAX)

/* A suspended stack, or several that have the same frames and so cannot be told apart. */
struct coroutine {
	frames_t frames; /* they have no call tree nodes */
	u64 copies;
	const struct stack_thread *thread; /* the thread that it last ran on */
	u64 suspended;			   /* the time of suspension, on that thread's clock */
	bool goroutine;
	/* Only the outer frames of a stack, so it is resumed by a return and not by a switch. */
	bool outer;
	struct stack_thread
		*claimant; /* a thread that has resumed either this one or another candidate */

	/* For coroutines.c. */
	u64 hash;
	u64 setjmp_return; /* the innermost frame's that has one */
	bool lends;	   /* one of its frames is FRAME_SP_LENT */
};

struct coroutines {
	s32 pid;
	u32 leader;		      /* the birth of its first thread, or zero */
	VEC(struct coroutine *) list; /* oldest first */
	size_t frame_count;
	/* Every switch since the program began was seen, so the list has them all. */
	bool complete;
	bool migrate;		 /* they are known to move between threads */
	struct table duplicated; /* hashes of the stacks that have had several copies at once */
};

/* The target of a stack switch. */
struct landing {
	struct place place;
	u64 from;	   /* the end of the instruction that switched */
	bool follows_call; /* so it is a return address */
	bool starts; /* it starts a function, or a trampoline to one, so nothing resumes there */
};

/* Returns how many frames remain if @coroutine resumes at @landing, or zero if it cannot. */
size_t coroutine_fit(const struct coroutine *coroutine, const struct landing *landing);
/* The part of coroutine_fit() that checks only the function that switched, and its caller. */
size_t frames_fit_switch(const frames_t *frames, const struct landing *landing);
/* The part for a function that started a coroutine by calling it, and now appears to return. */
size_t frames_fit_lender(const frames_t *frames, u64 address);
/*
 * Returns how many of the outermost @count frames remain if the last returns to @address, or zero
 * if it cannot return there.
 */
size_t frames_fit_return(const frames_t *frames, size_t count, u64 address);

/* Takes ownership of the frames. It merges with an identical coroutine that has no claimant. */
void coroutines_add(struct coroutines *coroutines, struct coroutine coroutine);
/* Removes one copy of @which. The caller must free its frames. */
struct coroutine coroutines_take(struct coroutines *coroutines, struct coroutine *which);
/* Whether two stacks have ever been suspended with the frames of @coroutine at once. */
bool coroutines_had_duplicate(const struct coroutines *coroutines,
			      const struct coroutine *coroutine);
/* Records that some switches may have been missed. */
void coroutines_lose(struct coroutines *coroutines);
/* Leaves it empty and usable. */
void coroutines_free(struct coroutines *coroutines);

#endif
