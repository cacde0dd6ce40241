/* SPDX-License-Identifier: MIT */
/* Aggregates the samples of one event by address and call chain. */
#ifndef ANALYSIS_PROFILE_SAMPLES_H
#define ANALYSIS_PROFILE_SAMPLES_H

#include "analysis/leaf_callers.h"
#include "analysis/pass.h"
#include "analysis/profile/operations.h"

/* Sampling by frequency varies the period, so percentages use @period and not @count. */
struct sample_weight {
	u64 count;
	u64 period; /* the events that those samples stand for */
};

static inline void sample_weight_add(struct sample_weight *sum, struct sample_weight more)
{
	sum->count += more.count;
	sum->period += more.period;
}

/* A node of a tree of call chains. Samples with no chain are frames with no caller. */
struct sample_frame {
	const struct sample_frame *caller; /* NULL for the outermost */
	const struct thread *thread;	   /* NULL if it is not known */
	/* Never NULL: an unmapped address gets a mapping of an empty image. */
	const struct mapping *mapping;
	u64 address; /* for a caller, the last byte of its call instruction */
	u64 event;
	struct sample_weight self; /* zero if it was only a caller */
};

struct sampled_event {
	const char *name;
	struct sample_weight total;
	u64 branch_records, cut_chains;
	bool has_chains;
};

/* Must start zeroed. It points into the input. */
struct samples {
	/* Set beforehand. */
	const char *wanted; /* an event's name; NULL for the first that has samples */
	bool keep_chains;   /* otherwise no frame has a caller or a thread */

	VEC(struct sampled_event) events;
	const struct sampled_event *event;	 /* the one shown; NULL if there are no samples */
	VEC(const struct sample_frame *) frames; /* of that event; each after its caller */
	bool has_chains;			 /* whether that event has call chains */
	struct operations operations;		 /* empty unless that event's samples have them */

	struct input *input;
	struct operation_tally *tally; /* NULL until a sample has an operation */
	u32 tally_event;	       /* the one event whose operations are counted */
	u64 tally_period;
	struct table tree, images;
	struct leaf_callers leaf_callers;
	struct mapping unknown, unknown_kernel;
};

void samples_attach(struct samples *samples, struct pass *pass);
/* Call this after the pass. Fails if the wanted event is not in the input. */
int samples_finish(struct samples *samples, struct losses *losses, struct error *err);
/* Whether event number @index is the one that was asked for, or none was. */
bool samples_allow_event(struct samples *samples, u32 index);
void samples_free(struct samples *samples);

#endif
