/* SPDX-License-Identifier: MIT */
/* The text profiles of three optimisers. Each counts addresses from a place of its own. */
#ifndef OUTPUT_EXPORT_FEEDBACK_H
#define OUTPUT_EXPORT_FEEDBACK_H

#include <stdio.h>

#include "analysis/profile/feedback.h"

typedef void feedback_writer(FILE *out, const struct feedback *feedback);

/*
 * For `create_llvm_prof --profiler=text`, and create_gcov. Up to 0.19 they count addresses from the
 * first segment, and later from the start of the file. Nothing in a profile says which it has.
 */
feedback_writer autofdo_0_19_write, autofdo_0_20_write;
/* Whether those two write the same. */
bool autofdo_versions_agree(const struct feedback *feedback);

/* For `llvm-profgen --unsymbolized-profile`. */
feedback_writer profgen_write;
/* For `llvm-bolt --pa`. */
feedback_writer bolt_write;

#endif
