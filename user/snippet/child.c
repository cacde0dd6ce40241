// SPDX-License-Identifier: MIT
/*
 * The child executes a program with no C library. The exec unregisters glibc's rseq area, so the
 * kernel never writes to the memory that we unmap.
 */
#include "snippet/child.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "snippet/process.h"

#define CHECKED_ITERATIONS 100
#define PTRACE_OPTIONS                                                                        \
	(PTRACE_O_EXITKILL | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | \
	 PTRACE_O_TRACEEXEC)

static int pin(int cpu, struct error *err)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		return fail(err,
			    "cannot run on CPU %d: it is offline, or this process may not use it",
			    cpu);
	return 0;
}

/* Returns only on failure. */
static int become_child(const struct child *child, const struct meter *meter, int cpu,
			struct error *err)
{
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);
	int fds[CHILD_FD_GROUPS + METER_EVENTS_MAX + 1] = { null, null, null,
							    child->plan->memory_fd };
	int program = CHILD_FD_GROUPS + meter->counters.count;

	if (pin(cpu, err) || meter_open(meter, fds + CHILD_FD_GROUPS, err))
		return -1;
	fds[program] = child->executable->fd;
	process_set_descriptors(fds, program + 1);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
	if (ptrace(PTRACE_TRACEME, 0, NULL, NULL))
		return fail(err, "cannot watch the snippet with ptrace: %m");
	fexecve(program, (char *[]){ "snippet", NULL }, (char *[]){ NULL });
	return fail(err, "cannot start the snippet: %m");
}

static int launch(struct child *child, const struct meter *meter, int cpu, struct error *err)
{
	struct error *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
				    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t pid = shared == MAP_FAILED ? -1 : process_fork();
	int status = 0;

	if (!pid)
		_exit(become_child(child, meter, cpu, shared));
	if (pid < 0 || waitpid(pid, &status, 0) < 0)
		error_format(err, "cannot start the snippet: %m");
	else if (*shared->text)
		*err = *shared;
	else
		error_format(err, "%s: its code cannot be loaded at 0x%" PRIx64,
			     child->plan->snippet->name, child->plan->code);
	munmap(shared, sizeof(*shared));
	if (WIFSTOPPED(status))
		child->pid = pid;
	return child->pid && WSTOPSIG(status) == SIGTRAP ? 0 : -1;
}

static int call(struct child *child, long number, const u64 arguments[6], u64 *result,
		struct error *err)
{
	const struct register_set *set = &child->plan->snippet->harness->set;

	child->registers[set->call] = number;
	for (size_t i = 0; i < ARRAY_SIZE(set->arguments); i++)
		child->registers[set->arguments[i]] = arguments[i];
	if (child_resume(child, LABEL_SYSTEM, err))
		return -1;
	*result = child->registers[set->result];
	return 0;
}

static int open_in_proc(const struct child *child, const char *name, int flags, struct error *err)
{
	const char *path = path_of("/proc/%d/%s", child->pid, name);
	int fd = open(path, flags | O_CLOEXEC);

	return fd < 0 ? fail(err, "cannot open %s: %m", path) : fd;
}

/* Unmaps the stack and the vDSO. munmap() may fail if the kernel has sealed the vDSO. */
static int unmap_stack_and_vdso(struct child *child, struct error *err)
{
	int fd = open_in_proc(child, "maps", O_RDONLY, err);
	string_list lines __free(strings) = file_lines(fd < 0 ? NULL : allocated(fdopen(fd, "r")));

	vec_for_each(line, &lines) {
		char *end;
		u64 start = strtoull(*line, &end, 16), size = strtoull(end + 1, NULL, 16) - start;

		if ((strstr(*line, "[stack]") || strstr(*line, "[v")) &&
		    call(child, SYS_munmap, (u64[6]){ start, size }, &start, err))
			return -1;
	}
	return fd < 0 ? -1 : 0;
}

static int map_region(struct child *child, const struct memory_region *region, struct error *err)
{
	const u64 arguments[] = {
		region->address,	region->size,
		PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED_NOREPLACE | MAP_POPULATE,
		CHILD_FD_MEMORY,	region->offset,
	};
	u64 result;
	int error;

	if (call(child, SYS_mmap, arguments, &result, err))
		return -1;
	if (result == region->address)
		return 0;
	/* PowerPC's error numbers are positive. */
	error = labs((long)result);
	return fail(err, "%s:%u: cannot map memory at 0x%" PRIx64 ": %s",
		    child->plan->snippet->name, region->line, region->address,
		    error == EEXIST ? "it overlaps another mapping, or the code" :
		    error == EPERM  ? "that is below vm.mmap_min_addr" :
				      strerror(error));
}

int child_start(struct child *child, const struct meter *meter, int cpu, struct error *err)
{
	sigset_t blocked;

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGCHLD);
	sigprocmask(SIG_BLOCK, &blocked, &child->old_mask);
	child->pid = 0;
	child->memory_fd = -1;
	if (launch(child, meter, cpu, err))
		return -1;
	if (ptrace(PTRACE_SETOPTIONS, child->pid, NULL, (long)PTRACE_OPTIONS))
		return fail(err, "cannot watch the snippet with ptrace: %m");
	child->memory_fd = open_in_proc(child, "mem", O_RDWR, err);
	if (child->memory_fd < 0 || child_read_registers(child, err) ||
	    unmap_stack_and_vdso(child, err))
		return -1;
	vec_for_each(region, &child->plan->regions) {
		if (map_region(child, region, err))
			return -1;
	}
	return 0;
}

void child_end(struct child *child)
{
	if (child->pid) {
		kill(child->pid, SIGKILL);
		waitpid(child->pid, NULL, 0);
	}
	fd_close(child->memory_fd);
	sigprocmask(SIG_SETMASK, &child->old_mask, NULL);
}

static int run_schedule(struct child *child, enum label start, enum label label, struct error *err)
{
	const u64 *labels = child->executable->labels;
	const u64 words[] = {
		area_address(child->plan, schedule),
		labels[label],
		labels[start],
		labels[label],
		labels[LABEL_STOP],
	};

	if (pwrite(child->memory_fd, words, sizeof(words), area_address(child->plan, cursor)) < 0)
		return fail(err, "cannot write to the child: %m");
	return child_resume(child, start, err);
}

int child_run(struct child *child, enum label label, struct reading *before, struct reading *after,
	      struct error *err)
{
	bool chain = label == LABEL_SHORT_CHAIN || label == LABEL_LONG_CHAIN;
	const struct plan *plan = child->plan;

	if (run_schedule(child, chain ? LABEL_BEGIN : LABEL_PREPARE, label, err))
		return -1;
	if (pread(child->memory_fd, before, sizeof(*before), area_address(plan, before)) < 0 ||
	    pread(child->memory_fd, after, sizeof(*after), area_address(plan, after)) < 0)
		return fail(err, "cannot read from the child: %m");
	return 0;
}

/* We step the loop ourselves, since a snippet may corrupt the counter only at some values. */
int child_check_loop(struct child *child, struct error *err)
{
	const struct plan *plan = child->plan;
	const u8 *positions = plan->snippet->harness->set.general;
	u64 count = plan->iterations, *counter;

	if (plan->loop_register < 0)
		return 0;
	counter =
		&child->registers[positions ? positions[plan->loop_register] : plan->loop_register];
	if (run_schedule(child, LABEL_PREPARE, LABEL_CHECK, err))
		return -1;
	while (*counter == count) {
		if (count == 1)
			return 0;
		count = min(count - 1, CHECKED_ITERATIONS);
		*counter = count;
		if (child_resume(child, LABEL_CHECK_BODY, err))
			return -1;
	}
	return fail(err,
		    "%s: it changes the register that counts the loop: name another with "
		    "LLVM-EXEGESIS-LOOP-REGISTER, or use --repetition duplicate",
		    plan->snippet->name);
}
