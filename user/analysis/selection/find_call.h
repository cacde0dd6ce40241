/* SPDX-License-Identifier: MIT */
/* A first reading of an input, for a selection whose call cannot be told as it begins. */
#ifndef ANALYSIS_SELECTION_FIND_CALL_H
#define ANALYSIS_SELECTION_FIND_CALL_H

#include "analysis/results.h"

/* Sets @choice->found if it needs that, and leaves @results fit only to be freed. */
int find_call(struct results *results, struct call_choice *choice, struct error *err);

#endif
