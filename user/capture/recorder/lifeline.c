// SPDX-License-Identifier: MIT
/*
 * When one end of a pipe closes, the kernel signals the owner of the other. This process holds both
 * ends, so whichever closes first at its death, the owner gets the signal. Unlike a helper process,
 * that cannot be killed together with the tool.
 */
#include "capture/recorder/lifeline.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static bool set_owner(int fd, s32 pid)
{
	return !fcntl(fd, F_SETSIG, SIGCONT) && !fcntl(fd, F_SETOWN, pid) &&
	       !fcntl(fd, F_SETFL, O_ASYNC);
}

bool lifeline_tie(struct lifeline *lifeline, s32 pid)
{
	lifeline->pid = pid;
	/* A BPF program can stop a process that the tool has no right to continue. */
	if (kill(pid, 0) || pipe2(lifeline->ends, O_CLOEXEC))
		return false;
	if (set_owner(lifeline->ends[0], pid) && set_owner(lifeline->ends[1], pid))
		return true;
	lifeline_untie(lifeline);
	return false;
}

void lifeline_untie(struct lifeline *lifeline)
{
	fcntl(lifeline->ends[1], F_SETFL, 0);
	close(lifeline->ends[0]);
	close(lifeline->ends[1]);
}
