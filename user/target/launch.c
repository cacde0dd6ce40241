// SPDX-License-Identifier: MIT
#include "target/launch.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define STATUS_SIGNALLED 128
#define STATUS_NOT_RUN 127

/* Waits for a byte on @gate. A failed exec sends back its errno; a successful one closes @gate. */
static __attribute__((noreturn)) void run_child(int gate, char *const *argv, bool output_to_stderr)
{
	int error;
	char go;

	if (read(gate, &go, sizeof(go)) == sizeof(go)) {
		if (output_to_stderr)
			dup2(STDERR_FILENO, STDOUT_FILENO);
		execvp(argv[0], argv);
		error = errno;
		send(gate, &error, sizeof(error), MSG_NOSIGNAL);
	}
	_exit(STATUS_NOT_RUN);
}

int launch_hold(struct launch *launch, char *const *argv, bool output_to_stderr, struct error *err)
{
	int ends[2];

	*launch = (struct launch){ .name = argv[0], .gate = -1 };
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return fail_advise(err, 0, "check `ulimit -n`", "cannot start %s: %m", argv[0]);
	launch->gate = ends[0];
	launch->pid = fork();
	if (!launch->pid) {
		close(ends[0]);
		run_child(ends[1], argv, output_to_stderr);
	}
	close(ends[1]);
	if (launch->pid < 0)
		return fail_advise(err, 0, "check `ulimit -a`", "cannot start %s: %m", argv[0]);
	return 0;
}

static const char *exec_remedy(const char *name, int error)
{
	if (error != ENOENT)
		return "check that it is a program for this machine, with permission to execute";
	if (strchr(name, '/') && !access(name, F_OK))
		return "install the interpreter or the dynamic loader that it names";
	return "check its name and PATH";
}

int launch_release(struct launch *launch, struct error *err)
{
	int error = 0;

	if (send(launch->gate, "", 1, MSG_NOSIGNAL) < 0 ||
	    recv(launch->gate, &error, sizeof(error), 0) < 0)
		return fail(err, "%s was killed before it could start: run it again", launch->name);
	if (error)
		return fail(err, "cannot run %s: %s; %s", launch->name, strerror(error),
			    exec_remedy(launch->name, error));
	return 0;
}

/* If another of our threads ptraces the command, leave the ptrace stops to that thread. */
static void reap(struct launch *launch, int options)
{
	siginfo_t info = { 0 };
	int status;

	if (launch->pid <= 0 || launch->exited ||
	    waitid(P_PID, launch->pid, &info, WEXITED | WNOWAIT | options) ||
	    info.si_pid != launch->pid || info.si_code == CLD_TRAPPED ||
	    waitpid(launch->pid, &status, options) != launch->pid)
		return;
	launch->exited = true;
	launch->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	launch->status =
		WIFSIGNALED(status) ? STATUS_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

void launch_check(struct launch *launch)
{
	reap(launch, WNOHANG);
}

/* A terminal signals the whole process group, so the command has had it already. */
void launch_signal(const struct launch *launch, int number, bool from_terminal)
{
	if (launch->pid > 0 && !launch->exited &&
	    (!from_terminal || getpgid(launch->pid) != getpgrp()))
		kill(launch->pid, number);
}

void launch_close(struct launch *launch)
{
	if (launch->name && launch->gate >= 0)
		close(launch->gate);
	reap(launch, 0);
}
