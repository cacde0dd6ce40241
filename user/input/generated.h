/* SPDX-License-Identifier: MIT */
/*
 * Gives generated code its images. Each function that has a name is an image of its own, and the
 * other code of a process is divided by address. The mappings hold the bytes, so an image stays the
 * same when its code is patched.
 */
#ifndef INPUT_GENERATED_H
#define INPUT_GENERATED_H

#include "format/functions.h"
#include "image/machine.h"

struct generated {
	struct machine *machine;
	notice_fn *notice;
	/* Maps @part, which is new or has changed. */
	void (*map)(struct generated *generated, s32 pid, const struct mapping *part);

	struct table windows;
	VEC(struct queued_record) queue;
	size_t added;	      /* including any beyond the limit */
	size_t sorted, taken; /* how many of @queue have been sorted, and applied */
	VEC(struct code_doubt) doubts;
	VEC(s32) doubted; /* the processes that are shown less than they have */
	u64 doubted_start, doubted_epoch;
	struct image *modified; /* made when it is first needed */
};

/* @map is machine_map() to begin with. */
void generated_init(struct generated *generated, struct machine *machine, notice_fn *notice);
void generated_free(struct generated *generated);

/* Maps memory whose image is a generated one. The machine must own any bytes of @mapping. */
void generated_map(struct generated *generated, s32 pid, const struct mapping *mapping);
/* Queues a FUNCTION record, which must be well formed, and takes ownership of it. */
void generated_add(struct generated *generated, struct record *function);
/* Whether a function that has not been applied was loaded by @time. */
bool generated_is_due(struct generated *generated, u64 time);
/* Returns when the next one was loaded. generated_is_due() must have been true. */
u64 generated_next_time(const struct generated *generated);
/* Applies the functions that were loaded by @time. */
void generated_advance(struct generated *generated, u64 time);

/* Applies an UNCERTAIN record. */
void generated_doubt(struct generated *generated, const struct record *uncertain);
/* Queues an UNCERTAIN record that applies from before its place in the file. */
void generated_foresee(struct generated *generated, const struct record *uncertain);
/* Hides the code that is in doubt for a segment that began at @start, and shows the rest. */
void generated_hide_doubts(struct generated *generated, u64 start);

#endif
