// SPDX-License-Identifier: MIT
#include "target/target.h"

#include <errno.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/clock.h"

/* Linux 5.3 added pidfd_open(), with the same number on every architecture that we run on. */
#ifndef __NR_pidfd_open
#define __NR_pidfd_open 434
#endif

/* Signals that were ignored at start-up, as under nohup, stay ignored. */
static sigset_t watched_signals(void)
{
	static const int interrupts[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
	struct sigaction action;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	for (size_t i = 0; i < ARRAY_SIZE(interrupts); i++)
		if (!sigaction(interrupts[i], NULL, &action) && action.sa_handler != SIG_IGN)
			sigaddset(&set, interrupts[i]);
	return set;
}

static int choose_cpus(struct target *target, struct error *err)
{
	id_list online __free(vec) = procfs_online_cpus();

	if (!online.count)
		return fail_advise(err, 0, "mount sysfs on /sys",
				   "cannot tell which CPUs are online");
	if (!target->options->cpus) {
		swap(target->cpus, online);
		return 0;
	}
	if (!cpu_list_parse(target->options->cpus, &target->cpus))
		return fail(err, "%s is not a list of CPUs such as 0,2-3", target->options->cpus);
	vec_for_each(cpu, &target->cpus)
		if (!id_list_has(&online, *cpu))
			return fail(err, "CPU %d is not online: see /sys/devices/system/cpu/online",
				    *cpu);
	return 0;
}

static bool is_ready(int fd)
{
	return poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 0) > 0;
}

static int find_process(struct target *target, struct error *err)
{
	target->pid = procfs_process_of(target->options->pid);
	target->process = syscall(__NR_pidfd_open, target->pid, 0);
	if (target->process < 0 || is_ready(target->process))
		return fail(err, "there is no process %d: give the ID of a running process",
			    target->options->pid);
	return 0;
}

static int prepare_watch(struct target *target, struct error *err)
{
	sigset_t set = watched_signals();

	target->fd = epoll_create1(EPOLL_CLOEXEC);
	target->signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	target->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	/* EPOLLONESHOT, because an expired timer and an exited process stay readable. */
	if (epoll_add(target->fd, target->signals, 0) ||
	    epoll_add(target->fd, target->timer, EPOLLONESHOT) ||
	    (target->process >= 0 && epoll_add(target->fd, target->process, EPOLLONESHOT)))
		return fail_no_descriptor(err);
	return 0;
}

/* After the fork, so that the command inherits none of this. */
static void prepare_process(struct target *target)
{
	signal(SIGCHLD, SIG_DFL);
	target->on_pipe = signal(SIGPIPE, SIG_IGN);
	target->on_file_size = signal(SIGXFSZ, SIG_IGN);
	/* Raise the limit on open files: we need an event for each thread on each CPU. */
	getrlimit(RLIMIT_NOFILE, &target->files);
	setrlimit(RLIMIT_NOFILE,
		  &(struct rlimit){ target->files.rlim_max, target->files.rlim_max });
}

int target_hold(struct target *target, const struct target_options *options, struct error *err)
{
	int ret = 0;

	*target = (struct target){ options,	  .pid = -1,	 .fd = -1,
				   .signals = -1, .process = -1, .timer = -1 };
	if (options->argv)
		ret = launch_hold(&target->launch, options->argv, options->output_to_stderr, err);
	prepare_process(target);
	if (ret || choose_cpus(target, err) || (options->pid && find_process(target, err)))
		return -1;
	if (options->pid)
		target->scope = TARGET_PROCESS;
	else if (options->all_cpus || options->cpus)
		target->scope = TARGET_CPUS;
	else
		target->pid = target->launch.pid;
	return prepare_watch(target, err);
}

void target_defer_interrupts(void)
{
	sigset_t set = watched_signals();

	sigprocmask(SIG_BLOCK, &set, NULL);
}

static void read_signals(struct target *target)
{
	struct signalfd_siginfo info;

	while (read(target->signals, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD) {
			launch_check(&target->launch);
			continue;
		}
		target->interrupts++;
		launch_signal(&target->launch, info.ssi_signo, info.ssi_code == SI_KERNEL);
	}
}

int target_release(struct target *target, struct error *err)
{
	u64 duration = target->options->duration;
	struct itimerspec limit = { .it_value = { duration / NS_PER_SECOND,
						  duration % NS_PER_SECOND } };

	target_defer_interrupts();
	read_signals(target);
	if (target->interrupts)
		return fail(err, "interrupted before it began");
	target->began = clock_now();
	timerfd_settime(target->timer, 0, &limit, NULL);
	return target->options->argv ? launch_release(&target->launch, err) : 0;
}

/* A measured command gets the first interrupt, and we keep measuring while it handles that. */
void target_watch(struct target *target)
{
	bool measured = target->scope == TARGET_COMMAND;
	struct epoll_event ready[3];

	epoll_wait(target->fd, ready, ARRAY_SIZE(ready), 0);
	read_signals(target);
	if (target->over)
		return;
	target->abandoned = measured && !target->launch.exited && target->interrupts > 1;
	target->exited = measured ? target->launch.exited : is_ready(target->process);
	target->over = target->exited || target->launch.exited || target->abandoned ||
		       (!measured && target->interrupts) || is_ready(target->timer);
}

int target_close(struct target *target)
{
	const int fds[] = { target->fd, target->signals, target->process, target->timer };
	sigset_t set = watched_signals();

	read_signals(target);
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		fd_close(fds[i]);
	vec_free(&target->cpus);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
	launch_close(&target->launch);
	signal(SIGPIPE, target->on_pipe);
	signal(SIGXFSZ, target->on_file_size);
	setrlimit(RLIMIT_NOFILE, &target->files);
	return target->launch.status;
}
