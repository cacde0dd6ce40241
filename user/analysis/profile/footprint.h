/* SPDX-License-Identifier: MIT */
/*
 * Collects the threads and mappings that a trace ran in, for export formats that cannot describe
 * mappings that change over time.
 */
#ifndef ANALYSIS_PROFILE_FOOTPRINT_H
#define ANALYSIS_PROFILE_FOOTPRINT_H

#include "analysis/losses.h"
#include "decode/event.h"
#include "decode/options.h"

/* The process and thread ID to use when the input has none. */
#define FOOTPRINT_PID 1

struct footprint_process {
	s32 pid; /* or KERNEL_PID */
	VEC(const struct footprint_use *) uses;
};

struct footprint {
	bool one_space;		/* set beforehand to put all code in one process */
	struct table threads;	/* of struct thread, by its IDs */
	struct table processes; /* of struct footprint_process */
	struct table uses;
	VEC(struct footprint_track) tracks;
	u64 instructions;
	bool ran_at_el1;
};

/* Two images that ran at the same addresses. Only @shown remains in the layout. */
struct clash {
	const struct image *hidden, *shown; /* NULL if there is none */
};

typedef VEC(struct mapping) mappings_t;

void footprint_init(struct footprint *footprint);
/* Decodes all of @input. @options must not ask for runs. */
int footprint_read(struct footprint *footprint, struct losses *losses, struct input *input,
		   const struct decode_options *options, struct error *err);
/* The first thread that ran on the track with this index. */
const struct thread *footprint_first_thread(const struct footprint *footprint, u32 index);
/*
 * Appends the mappings of @process, sorted, without overlaps, and clipped to their images'
 * contents.
 */
void footprint_lay_out(const struct footprint_process *process, mappings_t *mappings,
		       struct clash *clash);
void footprint_free(struct footprint *footprint);

#endif
