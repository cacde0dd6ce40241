/* SPDX-License-Identifier: MIT */
/* The walks of a few cores, as a snapshot in the current directory. */
#ifndef SUPPORT_RECORDING_H
#define SUPPORT_RECORDING_H

#include "support/walk.h"

#define RECORDING_CORES_MAX 3
#define RECORDING_FIRST_ID 0x10

struct recording {
	struct dice dice;
	struct walk_options options;
	unsigned int cores;
	bool framed;

	struct walk walks[RECORDING_CORES_MAX];
	VEC(u8) buffer;
};

/* Draws the options from @seed. The caller may change them before recording_make(). */
void recording_plan(struct recording *recording, u32 seed, u32 ranges);
void recording_make(struct recording *recording);
/* Overwrites, zeroes and removes some bytes of the saved trace. */
void recording_damage(struct recording *recording);
void recording_free(struct recording *recording);

#endif
