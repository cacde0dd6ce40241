/* SPDX-License-Identifier: MIT */
/* Has the kernel send SIGCONT to some processes when this one dies, however it dies. */
#ifndef CAPTURE_RECORDER_LIFELINE_H
#define CAPTURE_RECORDER_LIFELINE_H

#include "base/types.h"

struct lifeline {
	s32 pid;
	int ends[2];
};

/* False, with errno set, if the process has gone or there are no descriptors. */
bool lifeline_tie(struct lifeline *lifeline, s32 pid);
/* Sends nothing. */
void lifeline_untie(struct lifeline *lifeline);

#endif
