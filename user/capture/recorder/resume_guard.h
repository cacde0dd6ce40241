/* SPDX-License-Identifier: MIT */
/* Makes the kernel send SIGCONT to a process if the tool dies, even by SIGKILL. */
#ifndef CAPTURE_RECORDER_RESUME_GUARD_H
#define CAPTURE_RECORDER_RESUME_GUARD_H

#include "base/types.h"

struct resume_guard {
	s32 pid;
	int ends[2];
};

/* Returns false with errno set if @pid cannot be signalled, or if no descriptors are left. */
bool resume_guard_set(struct resume_guard *guard, s32 pid);
/* Removes the guard without sending the signal. */
void resume_guard_clear(struct resume_guard *guard);

#endif
