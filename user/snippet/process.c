// SPDX-License-Identifier: MIT
#include "snippet/process.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

pid_t process_fork(void)
{
	pid_t parent = getpid(), pid;

	/* An inherited SIG_IGN would have children reaped before we see them. */
	signal(SIGCHLD, SIG_DFL);
	pid = fork();
	if (!pid && (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent))
		_exit(1);
	return pid;
}

void process_set_descriptors(int *fds, int count)
{
	/* Move them all above @count first, since one may occupy another's target number. */
	for (int i = 0; i < count; i++)
		fds[i] = fcntl(fds[i], F_DUPFD_CLOEXEC, count);
	for (int i = 0; i < count; i++)
		dup2(fds[i], i);
}
