/* SPDX-License-Identifier: MIT */
/*
 * Collects the threads and mappings that a trace ran in, for export formats that cannot describe
 * mappings that change over time.
 */
#ifndef ANALYSIS_PROFILE_FOOTPRINT_H
#define ANALYSIS_PROFILE_FOOTPRINT_H

#include "analysis/pass.h"

/* The process and thread ID to use when the input has none. */
#define FOOTPRINT_PID 1

struct footprint_process {
	s32 pid; /* or KERNEL_PID */
	VEC(const struct footprint_use *) uses;
};

struct footprint {
	bool one_space;		/* all code is put in one process */
	struct table threads;	/* of struct thread, by its IDs */
	struct table processes; /* of struct footprint_process */
	struct table uses;
	VEC(struct footprint_track) tracks;
	VEC(struct image *) gathered; /* of generated and patched code, for footprint_lay_out() */
	u64 instructions;
	bool ran_at_el1;
	/* Two images that were found to have run at the same addresses; or NULL. */
	const struct image *hidden, *shown;
};

typedef VEC(struct mapping) mappings_t;

void footprint_attach(struct footprint *footprint, struct pass *pass, bool one_space);
/* The first thread that ran on the track with this index. */
const struct thread *footprint_first_thread(const struct footprint *footprint, u32 index);
/*
 * Appends the mappings of @process, sorted, without overlaps, and clipped to their images'
 * contents. Where two images clash, only footprint->shown remains.
 */
void footprint_lay_out(struct footprint *footprint, const struct footprint_process *process,
		       mappings_t *mappings);
void footprint_free(struct footprint *footprint);

#endif
