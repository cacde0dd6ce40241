/* SPDX-License-Identifier: MIT */
/* Cuts an event that has instructions into smaller events, at any instruction. */
#ifndef ANALYSIS_SPLITTER_H
#define ANALYSIS_SPLITTER_H

#include "decode/event.h"

struct splitter {
	struct track track; /* of the pieces; the caller may change it between them */
	bool keeps_paths;   /* whole paths stay together, and their pieces have no times */

	const struct event *event;
	u64 position;	      /* how many of its instructions have been passed */
	u32 path, next_run;   /* where the next run is; @next_run is zero between paths */
	struct block_run run; /* the rest of the current one */
	u64 target;	      /* where that leads, or NO_ADDRESS */
	u32 done;	      /* how many instructions of its first block have been passed */
};

/* Each piece is a range, the target of one, or with @keeps_paths some paths. */
void splitter_init(struct splitter *splitter, const struct event *event, bool keeps_paths);
/* Passes the event's first @instructions, and gives the new pieces to @take unless it is NULL. */
void splitter_advance(struct splitter *splitter, u64 instructions, event_fn *take, void *context);

/* Gives @take all of @event as single ranges, with their times, and their targets. */
static inline void event_split(const struct event *event, event_fn *take, void *context)
{
	struct splitter splitter;

	splitter_init(&splitter, event, false);
	splitter_advance(&splitter, event_instructions(event), take, context);
}

#endif
