/* SPDX-License-Identifier: MIT */
/* Which bytes ran at an offset of an image whose code changed during the trace. */
#ifndef ANALYSIS_PROFILE_VERSIONS_H
#define ANALYSIS_PROFILE_VERSIONS_H

#include "analysis/profile/profile.h"

/* A zeroed struct has no versions. */
struct code_versions {
	struct table instructions;
};

struct instruction_version {
	u64 offset;
	const u8 *code; /* if one version ran more often than all others together, it is that one */
	u64 lead;
	bool changed; /* another version ran too */
};

/* Adds the instructions of @range, which must be in the image. Give it each range of that image. */
void code_versions_add(struct code_versions *versions, const struct range_count *range);
/* Returns NULL if the instruction at @offset did not run, or if the image has no versions. */
const struct instruction_version *code_versions_find(const struct code_versions *versions,
						     u64 offset);
void code_versions_free(struct code_versions *versions);

#endif
