/* SPDX-License-Identifier: MIT */
/* Translates between a generated function and its FUNCTION record. */
#ifndef FORMAT_FUNCTIONS_H
#define FORMAT_FUNCTIONS_H

#include "format/record.h"
#include "image/jit_function.h"

/* Returns one allocation, which the caller frees. */
struct record *function_to_record(const struct jit_function *function);
/* @function then points into @record. Returns false if that is malformed. */
bool function_from_record(const struct record *record, struct jit_function *function);

#endif
