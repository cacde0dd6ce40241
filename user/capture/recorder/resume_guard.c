// SPDX-License-Identifier: MIT
/*
 * When one end of a pipe closes, the kernel signals the owner of the other end. This process holds
 * both ends, so @pid gets SIGCONT whichever closes first when it dies. A helper process could be
 * killed together with the tool, but this cannot.
 */
#include "capture/recorder/resume_guard.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static bool set_owner(int fd, s32 pid)
{
	return !fcntl(fd, F_SETSIG, SIGCONT) && !fcntl(fd, F_SETOWN, pid) &&
	       !fcntl(fd, F_SETFL, O_ASYNC);
}

bool resume_guard_set(struct resume_guard *guard, s32 pid)
{
	guard->pid = pid;
	/* A BPF program can stop a process that the tool has no right to continue. */
	if (kill(pid, 0) || pipe2(guard->ends, O_CLOEXEC))
		return false;
	if (set_owner(guard->ends[0], pid) && set_owner(guard->ends[1], pid))
		return true;
	resume_guard_clear(guard);
	return false;
}

void resume_guard_clear(struct resume_guard *guard)
{
	fcntl(guard->ends[1], F_SETFL, 0);
	close(guard->ends[0]);
	close(guard->ends[1]);
}
