/* SPDX-License-Identifier: MIT */
/* A fast hash function for small caches and tables. */
#ifndef ANALYSIS_PROFILE_MIX_H
#define ANALYSIS_PROFILE_MIX_H

#include "base/types.h"

/* Fibonacci hashing to @width bits. It is cheap enough to use for every call or branch. */
static inline u64 mix(u64 value, unsigned int width)
{
	return value * 0x9e3779b97f4a7c15 >> (64 - width);
}

#endif
