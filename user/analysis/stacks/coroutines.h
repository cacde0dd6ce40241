/* SPDX-License-Identifier: MIT */
/* The stacks of one process that are suspended, and the places at which each can be resumed. */
#ifndef ANALYSIS_STACKS_COROUTINES_H
#define ANALYSIS_STACKS_COROUTINES_H

#include "analysis/stacks/frames.h"

/* Beyond either limit the oldest are forgotten. Stacks with the same frames count as one. */
#define COROUTINES_MAX 1024
#define COROUTINE_FRAMES_MAX (4 * FRAMES_MAX)

/* A suspended stack, or several that have the same frames and so cannot be told apart. */
struct coroutine {
	frames_t frames; /* with no nodes */
	u64 copies;
	const struct stack_thread *thread; /* that it last ran on */
	u64 suspended;			   /* by that thread's clock */
	bool goroutine;
	/* Its inner frames are elsewhere, so it is resumed by a return and not by a switch. */
	bool outer;
	struct stack_thread
		*claimant; /* has resumed either this or another, and not learnt which */

	/* For coroutines.c. */
	u64 hash;
	u64 landmark; /* the innermost */
	bool lends;   /* one of its frames is FRAME_SP_LENT */
};

struct coroutines {
	s32 pid;
	u32 leader;		      /* the birth of its first thread, or zero */
	VEC(struct coroutine *) list; /* oldest first */
	size_t frame_count;
	/* Every switch since the program began was seen, so there are no others. */
	bool complete;
	bool migrate;	      /* they are known to move between threads */
	struct table crowded; /* the hashes of those that have had several copies */
};

/* Where a switch has led. */
struct landing {
	struct place place;
	u64 from;	   /* the end of the instruction that switched */
	bool follows_call; /* so it is a return address */
	bool starts; /* a function, or code that only leads to one, so nothing resumes there */
};

/* How many frames are left if it was suspended to go on at @landing; zero if it was not. */
size_t coroutine_fit(const struct coroutine *coroutine, const struct landing *landing);
/* The part of that test that looks only at the function that switched, and its caller. */
size_t frames_fit_switch(const frames_t *frames, const struct landing *landing);
/* The part for a function that started a coroutine by calling it, and now seems to return. */
size_t frames_fit_lender(const frames_t *frames, u64 address);
/* How many of the outermost @count are left if the last returns to @address; or zero. */
size_t frames_fit_return(const frames_t *frames, size_t count, u64 address);

/* Takes over the frames of @coroutine. It is joined to its like, unless that has a claimant. */
void coroutines_add(struct coroutines *coroutines, struct coroutine coroutine);
/* Takes one copy of @which away. Its frames are the caller's to free. */
struct coroutine coroutines_take(struct coroutines *coroutines, struct coroutine *which);
/* Whether two stacks have ever been suspended with the frames of @coroutine at once. */
bool coroutines_are_crowded(const struct coroutines *coroutines, const struct coroutine *coroutine);
/* Switches may have gone unseen. */
void coroutines_lose(struct coroutines *coroutines);
/* Leaves it empty and usable. */
void coroutines_free(struct coroutines *coroutines);

#endif
