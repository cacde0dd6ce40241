/* SPDX-License-Identifier: MIT */
/*
 * The sum of any number of profiles, by build ID. It keeps one image of each build, so each input
 * may be closed before the next is read.
 */
#ifndef ANALYSIS_PROFILE_FLEET_H
#define ANALYSIS_PROFILE_FLEET_H

#include "analysis/profile/profile.h"

struct fleet {
	struct profile profile; /* its addresses are file offsets */
	struct table builds;
};

void fleet_init(struct fleet *fleet);
/* Adds what ran in ELF images. It may take their contents away, and leave only their names. */
void fleet_add(struct fleet *fleet, const struct profile *profile);
void fleet_free(struct fleet *fleet);

#endif
