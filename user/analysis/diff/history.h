/* SPDX-License-Identifier: MIT */
/*
 * Stores each thread's steps, without those of interrupts and page faults. Two runs may schedule
 * their threads in any order, so the steps wait in a file, at about a byte for each byte of trace.
 */
#ifndef ANALYSIS_DIFF_HISTORY_H
#define ANALYSIS_DIFF_HISTORY_H

#include "analysis/diff/steps.h"
#include "analysis/pass.h"
#include "analysis/path_notes.h"

#define HISTORY_PAGE_ITEMS 4096

/* An item is the number of a sequence, or one of these with a value in its low bits. */
#define ITEM_SKIPS BIT(31) /* instructions that ran, but are not compared */
#define ITEM_LACKS BIT(30) /* a gap, and its reason */
#define ITEM_VALUE (ITEM_LACKS - 1)

struct thread_history {
	struct thread_key key;
	const struct thread *thread; /* NULL if the input does not describe it */
	VEC(u64) pages;		     /* their offsets in the file */
	VEC(u32) items;		     /* those after the last page */
	bool ran, has_steps;

	/* The rest is for history.c. */
	u32 skipped;
	bool is_inside;	 /* a selected call */
	bool has_kernel; /* that is a call in the kernel, whose code is then compared */
	u64 gaps_seen;
	u64 resume; /* where it was interrupted; or NO_ADDRESS */
};

struct history {
	struct step_table *steps;
	int run;
	int fd;
	struct table threads;
	struct error error; /* of the first read or write that failed */

	/* The rest is for history.c. */
	bool is_within;
	u64 size, gaps;
	enum gap_reason reason;
	struct path_notes numbers;
	struct thread_history *current;
};

/* A place in a thread's history. It may be copied, and returned to. */
struct history_position {
	u64 item;
	u32 member;	  /* how many of that item's steps have been passed */
	u64 instructions; /* the thread's count */
};

struct history_reader {
	struct history *history;
	const struct thread_history *thread;
	struct history_position at;
	u64 page; /* the number of the one that is loaded, plus one */
	u32 items[HISTORY_PAGE_ITEMS];
};

int history_attach(struct history *history, struct step_table *steps, int run, struct pass *pass,
		   struct error *err);
/* Call it after the pass. */
void history_finish(struct history *history);
void history_free(struct history *history);

/* For history_item(). */
void history_load(struct history_reader *reader);

/* Returns the item at the reader's position, or zero at the end. */
static inline u32 history_item(struct history_reader *reader)
{
	if (unlikely(reader->at.item / HISTORY_PAGE_ITEMS + 1 != reader->page))
		history_load(reader);
	return reader->items[reader->at.item % HISTORY_PAGE_ITEMS];
}

static inline u64 history_length(const struct thread_history *thread)
{
	return thread->pages.count * HISTORY_PAGE_ITEMS + thread->items.count;
}

#endif
