/* SPDX-License-Identifier: MIT */
/* Random numbers that are the same on every machine. The state is any seed. */
#ifndef SUPPORT_DICE_H
#define SUPPORT_DICE_H

#include <stdlib.h>

#include "base/types.h"

struct dice {
	unsigned short state[3];
};

static inline struct dice dice_of(u32 seed)
{
	u64 mixed = (seed + 1) * 0x9e3779b97f4a7c15;

	return (struct dice){ { mixed >> 16, mixed >> 32, mixed >> 48 } };
}

/* From 0 to @sides - 1. */
static inline u32 dice_roll(struct dice *dice, u32 sides)
{
	return (u64)nrand48(dice->state) * sides >> 31;
}

static inline bool dice_one_in(struct dice *dice, u32 odds)
{
	return !dice_roll(dice, odds);
}

#endif
