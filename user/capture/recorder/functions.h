/* SPDX-License-Identifier: MIT */
/* The functions that triggers name, as places to probe. */
#ifndef CAPTURE_RECORDER_FUNCTIONS_H
#define CAPTURE_RECORDER_FUNCTIONS_H

#include "capture/recorder/triggers.h"
#include "capture/recorder/watch.h"
#include "capture/timeline.h"
#include "target/target.h"

/* A name may have several copies: static functions, overloads, and a compiler's clones. */
struct watched_copy {
	unsigned int number; /* of its trigger */
	const char *name;
	char *path;
	site_list sites;
	u32 image; /* in the capture, once it is recorded */
};

/* All zeros is none. */
struct watched_functions {
	s32 pid;
	VEC(struct watched_copy) copies;
};

int watched_functions_find(struct watched_functions *functions, const struct triggers *triggers,
			   const struct target *target, struct error *err);
/* Only for builds with HAVE_BPF. */
int watched_functions_probe(const struct watched_functions *functions, struct watch *watch,
			    struct error *err);
/* Stores their files, and says where the probes are. */
int watched_functions_record(struct watched_functions *functions, struct timeline *timeline,
			     struct error *err);
bool watched_functions_are_in(const struct watched_functions *functions, u32 image);
void watched_functions_free(struct watched_functions *functions);

#endif
