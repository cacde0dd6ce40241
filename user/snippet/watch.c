// SPDX-License-Identifier: MIT
/* Resumes the child under ptrace, and explains any crash, exit or time-out. */
#include "snippet/child.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "base/clock.h"

#define TRAP_SIZE_MAX 4

static u64 *program_counter(struct child *child)
{
	return &child->registers[child->plan->snippet->harness->set.pc];
}

int child_read_registers(struct child *child, struct error *err)
{
	struct iovec set = { child->registers, sizeof(child->registers) };

	if (ptrace(PTRACE_GETREGSET, child->pid, (long)NT_PRSTATUS, &set))
		return fail(err, "cannot read the child's registers: %m");
	child->registers_size = set.iov_len;
	return 0;
}

/* On a time-out, stops the child and returns false. SIGCHLD must be blocked. */
static bool wait_for_stop(const struct child *child, int *status)
{
	u64 deadline = clock_ns(CLOCK_MONOTONIC) + (u64)child->timeout * NS_PER_SECOND, now;
	sigset_t wanted;

	sigemptyset(&wanted);
	sigaddset(&wanted, SIGCHLD);
	while (!waitpid(child->pid, status, WNOHANG)) {
		now = clock_ns(CLOCK_MONOTONIC);
		if (now >= deadline) {
			kill(child->pid, SIGSTOP);
			waitpid(child->pid, status, 0);
			return false;
		}
		sigtimedwait(&wanted, NULL,
			     &(struct timespec){ (deadline - now) / NS_PER_SECOND,
						 (deadline - now) % NS_PER_SECOND });
	}
	return true;
}

/* x86 stops after its trap instruction, and the others at theirs. */
static bool is_at_our_trap(struct child *child, enum label from)
{
	const u64 *labels = child->executable->labels;

	return from == LABEL_SYSTEM || *program_counter(child) - labels[LABEL_STOP] < TRAP_SIZE_MAX;
}

/* Prefixes @err with the snippet's name, and with its line number if that is known. */
static int fail_at_address(const struct child *child, u64 address, struct error *err)
{
	u32 line = executable_line(child->executable, address);

	if (line)
		return fail_in(err, "%s:%u", child->plan->snippet->name, line);
	return fail_in(err, "%s", child->plan->snippet->name);
}

static int explain_signal(struct child *child, int number, struct error *err)
{
	u64 pc = *program_counter(child), address;
	siginfo_t info = { 0 };
	char detail[128] = "";

	ptrace(PTRACE_GETSIGINFO, child->pid, NULL, &info);
	address = (uintptr_t)info.si_addr;
	if (number == SIGTRAP && child->plan->snippet->harness->isa == ISA_X86_64)
		pc--;
	if ((number == SIGSEGV || number == SIGBUS) && info.si_code != SI_KERNEL)
		snprintf(detail, sizeof(detail), " on address 0x%" PRIx64 "%s", address,
			 address == pc ? ", to which it jumped" : "");
	error_format(err, "SIG%s (%s)%s, with the program counter at 0x%" PRIx64,
		     sigabbrev_np(number) ?: "RT", strsignal(number), detail, pc);
	return fail_at_address(child, pc, err);
}

/* The kernel has attached us to the new process or thread, which has not run yet. */
static int refuse_process(struct child *child, int event, struct error *err)
{
	unsigned long other;

	if (event != PTRACE_EVENT_EXEC && !ptrace(PTRACE_GETEVENTMSG, child->pid, NULL, &other)) {
		kill(other, SIGKILL);
		waitpid(other, NULL, __WALL);
	}
	error_format(err, "a snippet may not start a process, a thread or a program");
	return fail_at_address(child, *program_counter(child) - 1, err);
}

static int explain_end(struct child *child, int status, struct error *err)
{
	const char *name = child->plan->snippet->name;

	child->pid = 0;
	if (WIFEXITED(status))
		return fail(err, "%s: it exited, with status %d", name, WEXITSTATUS(status));
	return fail(err, "%s: it was killed (%s)", name, strsignal(WTERMSIG(status)));
}

/* The terminal sends these to the whole process group, so the snippet did not cause them. */
static bool is_job_control(int status)
{
	int number = WSTOPSIG(status);

	return WIFSTOPPED(status) && (number == SIGWINCH || number == SIGTSTP || number == SIGCONT);
}

int child_resume(struct child *child, enum label label, struct error *err)
{
	struct iovec set = { child->registers, child->registers_size };
	bool in_time;
	int status;

	*program_counter(child) = child->executable->labels[label];
	if (ptrace(PTRACE_SETREGSET, child->pid, (long)NT_PRSTATUS, &set))
		return fail(err, "cannot set the child's registers: %m");
	do {
		ptrace(PTRACE_CONT, child->pid, NULL, NULL);
		in_time = wait_for_stop(child, &status);
	} while (in_time && is_job_control(status));

	if (!WIFSTOPPED(status))
		return explain_end(child, status, err);
	if (child_read_registers(child, err))
		return -1;
	if (!in_time) {
		error_format(err, "still running after %u s: fix the loop, or raise --timeout",
			     child->timeout);
		return fail_at_address(child, *program_counter(child), err);
	}
	if (status >> 16)
		return refuse_process(child, status >> 16, err);
	if (WSTOPSIG(status) != SIGTRAP || !is_at_our_trap(child, label))
		return explain_signal(child, WSTOPSIG(status), err);
	return 0;
}
