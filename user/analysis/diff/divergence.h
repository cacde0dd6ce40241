/* SPDX-License-Identifier: MIT */
/* Compares two runs of a thread step by step, and finds where their paths part and rejoin. */
#ifndef ANALYSIS_DIFF_DIVERGENCE_H
#define ANALYSIS_DIFF_DIVERGENCE_H

#include "analysis/diff/history.h"

struct stack_place {
	struct location location;
	bool returns; /* it is a return address, so its line is that of the byte before */
};

/* One branch at which the runs went different ways. */
struct divergence {
	const struct site *site;
	u64 count;		/* how often */
	u64 instructions[RUNS]; /* that they ran apart, over all those times */
	bool rejoined;		/* every time */

	/* The first time. */
	u64 position[RUNS]; /* the thread's count of instructions, with the branch */
	const struct path_step *next[RUNS]; /* NULL if that run ended */
	VEC(struct stack_place) stack;	    /* in the first run, innermost first */
};

enum comparison_end {
	COMPARED_ALL,
	COMPARED_UNTIL_GAP,
	COMPARED_UNTIL_APART, /* the paths did not rejoin */
	COMPARED_UNTIL_LIMIT, /* they parted too often to go on */
	COMPARED_NOTHING,     /* they begin in different places */
};

struct thread_comparison {
	const struct thread_history *threads[RUNS];
	VEC(struct divergence) shown; /* the first few and the most expensive, in order */
	u64 count;		      /* of all the places */
	enum comparison_end end;
	u64 position[RUNS]; /* at the end */
	bool has_gap;	    /* it ended at one, or passed one that both runs have */
	enum gap_reason gap_reason;
};

/* Set the threads, and zero the rest. */
void compare_threads(struct thread_comparison *comparison, struct history histories[RUNS]);
void thread_comparison_free(struct thread_comparison *comparison);

#endif
