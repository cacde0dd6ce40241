/* SPDX-License-Identifier: MIT */
/* Files in a scratch directory, and what a reader makes of them, as text. */
#ifndef SUPPORT_STORY_H
#define SUPPORT_STORY_H

#include "input/input.h"

/* Moves to a new directory, which is also $HOME. The harness runs each test in its own process. */
void scratch_enter(void);
void scratch_leave(void);
/* Makes the directories too. */
void scratch_write(const char *path, const void *data, size_t size);
void scratch_text(const char *path, const char *text);
/* Builds @path with @command, which reads @assembly from code.s and is given -o. */
void scratch_assemble(const char *path, const char *command, const char *assembly);
/* Builds AArch64 @assembly with the cross compiler's @flags. */
void scratch_build(const char *path, const char *flags, const char *assembly);

struct story {
	struct input_options options;
	u64 probes[6];	  /* each chunk tells of the code at those that are not zero */
	s32 tid;	  /* whose code, if the chunk names no thread */
	int security, el; /* whose code, for a source that has memory */
	bool sources, words, symbols;

	/* Results. */
	struct source last_source;
	struct trace_clock clock;
};

/*
 * A line for each notice and item, and for an error. A chunk is "BUFFER: TEXT", with '+' for the
 * colon unless it is a restart. A probe is "IMAGE+OFFSET", "IMAGE?" with no code, "IMAGE!" on a
 * mismatch, or "-". The result lasts until the next call.
 */
const char *story_tell(struct story *story, const char *path);

#endif
