/* SPDX-License-Identifier: MIT */
/*
 * Sums any number of profiles by build ID. It keeps one image of each build, so each input may be
 * closed before the next is read.
 */
#ifndef ANALYSIS_PROFILE_FLEET_H
#define ANALYSIS_PROFILE_FLEET_H

#include "analysis/profile/profile.h"

struct fleet {
	struct profile profile; /* its addresses are file offsets */
	struct mapping outside; /* stands for code that is not in any build */
	struct table builds;
};

void fleet_init(struct fleet *fleet);
/* Adds the counts in ELF images. It may take over an image's contents, leaving only its name. */
void fleet_add(struct fleet *fleet, const struct profile *profile);
void fleet_free(struct fleet *fleet);

#endif
