/* SPDX-License-Identifier: MIT */
/* Which kinds of profiling hardware this machine has, to tell a user who asked for another. */
#ifndef COUNTERS_FACILITIES_H
#define COUNTERS_FACILITIES_H

#include "base/error.h"

bool has_spe(void);
/* Whether the processor's cycles can be sampled with their branches: by BRBE, LBR or BHRB. */
bool has_branch_records(void);
/* Lists what there is, and how to use each. It is never empty. */
struct error facilities_text(void);

#endif
