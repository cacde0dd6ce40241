/* SPDX-License-Identifier: MIT */
/* Lists what an input has, so that a selection that matches nothing can say what would match. */
#ifndef ANALYSIS_SELECTION_INVENTORY_H
#define ANALYSIS_SELECTION_INVENTORY_H

#include "analysis/stacks/calls.h"

struct listed_thread {
	struct thread_key key;
	const struct thread *thread; /* NULL if the input does not describe it */
	u64 instructions, samples;
};

struct inventory {
	const struct selection *selection;
	struct table threads; /* of struct listed_thread */
	VEC(s32) cpus;	      /* sorted; NO_CPU is one of them */
	s32 last_cpu;
	bool has_times, has_chosen_time, has_chains;
	enum time_unit unit;
	struct number_span times;
};

void inventory_init(struct inventory *inventory, const struct selection *selection);
void inventory_free(struct inventory *inventory);

/* The caller adds to the result's counts. */
struct listed_thread *inventory_thread(struct inventory *inventory, struct thread_key key,
				       const struct thread *thread);
void inventory_add_cpu(struct inventory *inventory, s32 cpu);
/* @chosen says that the selection has these times. */
void inventory_add_times(struct inventory *inventory, enum time_unit unit, struct number_span times,
			 bool chosen);

/* Says which of the selection's choices matched nothing in @pass, and what there is instead. */
void inventory_explain(const struct inventory *inventory, const struct pass *pass,
		       struct error *err);
/* The same for the choice of one call, where the function has only @calls. */
void explain_missing_call(const struct selection *selection, u64 calls, struct error *err);

#endif
