/* SPDX-License-Identifier: MIT */
/* Resolves the functions that triggers name to the addresses to probe. */
#ifndef CAPTURE_RECORDER_FUNCTIONS_H
#define CAPTURE_RECORDER_FUNCTIONS_H

#include "capture/recorder/triggers.h"
#include "capture/recorder/watch.h"
#include "capture/timeline.h"
#include "target/target.h"

/* A name may have several copies: static functions, overloads, and a compiler's clones. */
struct watched_copy {
	unsigned int number; /* the index of its trigger */
	const char *name;
	char *path; /* NULL in the kernel */
	site_list sites;
	u32 image; /* the image's number, set by watched_functions_record() */
};

/* A zeroed structure is empty. */
struct watched_functions {
	notice_fn *notice;
	bool traces_kernel;
	s32 pid;
	VEC(struct watched_copy) copies;
};

int watched_functions_find(struct watched_functions *functions, const struct triggers *triggers,
			   const struct target *target, struct error *err);
/* Only for builds with HAVE_BPF. */
int watched_functions_probe(const struct watched_functions *functions, struct watch *watch,
			    struct error *err);
/* Stores the functions' files as images, and writes a PROBE record for each probe. */
int watched_functions_record(struct watched_functions *functions, struct timeline *timeline,
			     struct error *err);
bool watched_functions_are_in(const struct watched_functions *functions, u32 image);
void watched_functions_free(struct watched_functions *functions);

#endif
