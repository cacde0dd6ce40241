/* SPDX-License-Identifier: MIT */
#ifndef ANALYSIS_PROFILE_MIX_H
#define ANALYSIS_PROFILE_MIX_H

#include "base/types.h"

/* Fibonacci hashing, to @width bits: for look-ups that are made at every call or branch. */
static inline u64 mix(u64 value, unsigned int width)
{
	return value * 0x9e3779b97f4a7c15 >> (64 - width);
}

#endif
