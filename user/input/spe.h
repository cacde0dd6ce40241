/* SPDX-License-Identifier: MIT */
/* Makes a sample of an SPE record, for the readers of perf.data and of captures. */
#ifndef INPUT_SPE_H
#define INPUT_SPE_H

#include "input/sideband.h"
#include "protocol/spe/parser.h"
#include "protocol/spe/sources.h"

/* What a sample points to. */
struct spe_sample {
	struct operation operation;
	struct branch_record branches[2];
};

/* Sets the members of @sample that the operation in @parts gives. @sources may be NULL. */
void spe_sample_fill(struct sample *sample, struct spe_sample *parts,
		     const struct spe_sources *sources);

#endif
