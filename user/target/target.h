/* SPDX-License-Identifier: MIT */
/* What is measured (a command, a running process, or CPUs), and when that is over. */
#ifndef TARGET_TARGET_H
#define TARGET_TARGET_H

#include <signal.h>
#include <sys/resource.h>

#include "base/procfs.h"
#include "target/launch.h"

/* Set at most one of @pid, @all_cpus and @cpus. A command then only sets how long to measure. */
struct target_options {
	char *const *argv; /* or NULL */
	s32 pid;	   /* or zero */
	bool all_cpus;
	const char *cpus; /* such as "0,2-3"; or NULL */
	u64 duration;	  /* in nanoseconds; zero for no limit */
	bool output_to_stderr;
};

enum target_scope {
	TARGET_COMMAND, /* @pid from its next exec, and its descendants */
	TARGET_PROCESS, /* the threads that @pid has, and their descendants from now on */
	TARGET_CPUS,	/* whatever runs on @cpus */
};

struct target {
	const struct target_options *options;
	enum target_scope scope;
	s32 pid;      /* -1 for TARGET_CPUS */
	id_list cpus; /* in order: those asked for, or else all that are online */
	struct launch launch;

	int fd;		/* readable when target_watch() has something to do */
	bool over;	/* it is time to stop measuring */
	bool exited;	/* over because the measured command or process exited */
	bool abandoned; /* over because of a second interrupt; the command still runs */

	unsigned int interrupts;
	u64 began; /* when it was released, on CLOCK_MONOTONIC_RAW */

	/* The rest is for target.c. */
	int signals, process, timer;
	sighandler_t on_pipe, on_file_size;
	struct rlimit files;
};

/*
 * Checks the options against the machine, and forks any command but holds it before its exec. Call
 * it before opening files that the command must not inherit. Call target_close() even if it fails.
 */
int target_hold(struct target *target, const struct target_options *options, struct error *err);
/* From now on an interrupt makes target_release() fail, so that the caller can clean up. */
void target_defer_interrupts(void);
/* Runs the command and starts the clock. Interrupts now go to target_watch(). */
int target_release(struct target *target, struct error *err);
/* Updates @over, and passes interrupts on to the command. It does not block. */
void target_watch(struct target *target);
/*
 * Waits for the command, and returns its status as a shell would, or zero if there is none. An
 * interrupt now ends this process.
 */
int target_close(struct target *target);

#endif
