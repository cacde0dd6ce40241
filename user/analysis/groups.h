/* SPDX-License-Identifier: MIT */
/* Breaks the cost down by thread, process, CPU or image. */
#ifndef ANALYSIS_GROUPS_H
#define ANALYSIS_GROUPS_H

#include "analysis/profile/functions.h"

enum grouping {
	BY_NOTHING,
	BY_THREAD,
	BY_PROCESS,
	BY_CPU,
	BY_IMAGE
};

struct group {
	struct thread_key key;	     /* its @tid is the ID of whatever the group is, or -1 */
	const struct thread *thread; /* that names it; or NULL */
	const struct image *image;   /* for BY_IMAGE */
	u64 instructions, cycles;
	struct sample_weight samples;
	VEC(struct sample_weight) by_event;
};

/* A zeroed struct is empty. */
struct groups {
	enum grouping by;
	struct table table;
	VEC(const struct group *) list; /* after groups_finish(): the most expensive first */
};

void groups_attach(struct groups *groups, enum grouping by, struct pass *pass);
/* @functions and @samples are from the same pass. */
void groups_finish(struct groups *groups, const struct functions *functions,
		   const struct samples *samples);
void groups_free(struct groups *groups);

/* Returns a name that no other group has, unless an ID was reused. The caller frees it. */
char *group_name(const struct groups *groups, const struct group *group);

#endif
