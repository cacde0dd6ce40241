/* SPDX-License-Identifier: MIT */
/* Runs a command, but holds it before its exec until it can be followed. */
#ifndef TARGET_LAUNCH_H
#define TARGET_LAUNCH_H

#include "base/error.h"

/* All zeros is no command. */
struct launch {
	const char *name;
	s32 pid;
	int gate; /* while it is held */
	bool exited;
	int signal; /* that killed it, or zero */
	int status; /* as a shell gives it */
};

/* If this process dies, a held command is never run. launch_close() follows a failure too. */
int launch_hold(struct launch *launch, char *const *argv, bool output_to_stderr, struct error *err);
/* Returns when the exec has succeeded or failed. */
int launch_release(struct launch *launch, struct error *err);
/* Notes an exit. It does not block. */
void launch_check(struct launch *launch);
/* Passes on a signal that this process got. */
void launch_signal(const struct launch *launch, int number, bool from_terminal);
/* Waits for the command to exit. */
void launch_close(struct launch *launch);

#endif
