/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Notices when a target's code changes, and has the thread report it before it resumes in user
 * space. docs/module.md explains how. Every function does nothing for a NULL watch.
 */
#ifndef TT_CODE_WATCH_H
#define TT_CODE_WATCH_H

#include "error.h"
#include "swap.h"
#include "log.h"

struct tt_code_watch;

/* The targets are the processes whose bit is set in @traced. Returns an ERR_PTR() on failure. */
struct tt_code_watch *tt_code_watch_start(struct tt_swap *swap, struct tt_code_log *log,
					  const unsigned long *traced, struct tt_error *err);
/* Waits for the threads that are reporting. Call it when no CPU has a target, and no probe runs. */
void tt_code_watch_stop(struct tt_code_watch *watch);

/* The rest are for probes. This CPU switches to @target, or to none. Interrupts must be off. */
void tt_code_watch_switch(struct tt_code_watch *watch, struct task_struct *target);
void tt_code_watch_fork(struct tt_code_watch *watch, pid_t parent, pid_t child);
void tt_code_watch_exec(struct tt_code_watch *watch);
/*
 * The current process has made @vma executable. Returns true if it holds code that has been
 * reported before, so that only a change to that code needs a fence.
 */
bool tt_code_watch_map(struct tt_code_watch *watch, const struct vm_area_struct *vma);

#endif
