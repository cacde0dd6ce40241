/* SPDX-License-Identifier: MIT */
/* Forks a command, and holds it before its exec until tracing or counting is set up. */
#ifndef TARGET_LAUNCH_H
#define TARGET_LAUNCH_H

#include "base/error.h"

/* A zeroed struct means no command. */
struct launch {
	const char *name;
	s32 pid;
	int gate; /* the socket on which the held child waits */
	bool exited;
	int signal; /* the signal that killed it, or zero */
	int status; /* the exit status, as a shell reports it */
};

/* If this process dies, a held command never runs. Call launch_close() even after a failure. */
int launch_hold(struct launch *launch, char *const *argv, bool output_to_stderr, struct error *err);
/* Returns when the exec has succeeded or failed. */
int launch_release(struct launch *launch, struct error *err);
/* Records the command's status if it has exited. Does not block. */
void launch_check(struct launch *launch);
/* Passes on a signal that this process got. */
void launch_signal(const struct launch *launch, int number, bool from_terminal);
/* Waits for the command to exit. */
void launch_close(struct launch *launch);

#endif
