/* SPDX-License-Identifier: GPL-2.0 */
/* Processes to trace, whose source dictates how often they call the markers. */
#ifndef KMOD_TARGET_H
#define KMOD_TARGET_H

#include <stdbool.h>
#include <sys/types.h>

#include "marker.h"

#define NOBODY 65534
#define TARGET_THREADS 8
#define TARGET_THREAD_CALLS 4000

struct target {
	pid_t pid;
	int gate;
};

/* Forks a child that waits. Do so before opening a session, or the child keeps that alive. */
struct target target_hold(void (*work)(void));
void target_release(struct target target);
void target_kill(struct target target);
/* Waits for a child, which must exit with status 0. */
void target_wait(pid_t pid);

/* The program that calls AFTER_EXEC TARGET_CALLS times. */
const char *after_path(void);
/* Whether work_then_setuid() has somewhere to put its copy. */
bool setuid_is_possible(void);
/* Zeroed memory that later children share. */
void *shared_alloc(size_t size);
void work_pin(int cpu);
void work_exec(const char *path);

/* Calls BEFORE_EXEC TARGET_CALLS times. */
void work_briefly(void);
/* Likewise, and then execs that program. */
void work_then_exec(void);
/* Likewise, and then execs a copy of it that runs as NOBODY. */
void work_then_setuid(void);
/* Likewise, once on each CPU. */
void work_on_each_cpu(void);
/* TARGET_THREADS threads that sleep, yield and move, and each call it TARGET_THREAD_CALLS times. */
void work_in_threads(void);
/* Threads, forks and execs until it is killed. */
void work_for_ever(void);

#endif
