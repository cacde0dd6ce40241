/* SPDX-License-Identifier: MIT */
/* Runs a command, but holds it before its exec until it can be followed. */
#ifndef CAPTURE_LAUNCH_H
#define CAPTURE_LAUNCH_H

#include "base/error.h"

struct launch {
	const char *name;
	s32 pid;
	int gate;    /* while it is held */
	int signals; /* readable when launch_watch() has something to do */
	unsigned int interrupts;
	bool exited;
	int status; /* as a shell gives it */
};

/* If this process dies, a held command is never run. launch_close() follows a failure too. */
int launch_hold(struct launch *launch, char *const *argv, bool output_to_stderr, struct error *err);
/* Returns when the exec has succeeded or failed. Interrupts now go to launch_watch(). */
int launch_release(struct launch *launch, struct error *err);
/* Notes an exit, and counts and passes on interrupts. It does not block. */
void launch_watch(struct launch *launch);
/* Waits for the command to exit. An interrupt now ends this process. */
void launch_close(struct launch *launch);

#endif
