/* SPDX-License-Identifier: MIT */
/* Writes text profiles for AutoFDO, llvm-profgen and BOLT. Each has its own address base. */
#ifndef OUTPUT_EXPORT_FEEDBACK_H
#define OUTPUT_EXPORT_FEEDBACK_H

#include <stdio.h>

#include "analysis/profile/feedback.h"

typedef void feedback_writer(FILE *out, const struct feedback *feedback);

/*
 * For `create_llvm_prof --profiler=text` and create_gcov. Up to 0.19, addresses are relative to the
 * first segment. Later versions use file offsets. A profile cannot say which it holds.
 */
feedback_writer autofdo_0_19_write, autofdo_0_20_write;
/* Whether both versions would get the same profile. */
bool autofdo_versions_agree(const struct feedback *feedback);

/* For `llvm-profgen --unsymbolized-profile`. */
feedback_writer profgen_write;
/* For `llvm-bolt --pa`. */
feedback_writer bolt_write;

#endif
