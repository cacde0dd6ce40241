/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Work that a task does before it resumes in user space, or as it exits. This is the kernel's task
 * work, whose task_work_add() and task_work_cancel() mainline does not export.
 */
#ifndef TT_RESUME_H
#define TT_RESUME_H

#include <linux/sched.h>

/* With interrupts off. @task is on this CPU or about to be, and is not PF_EXITING. */
void tt_resume_add(struct task_struct *task, struct callback_head *work);
/* Returns false if the task has taken the work already: then it runs, or has run. */
bool tt_resume_cancel(struct task_struct *task, struct callback_head *work);

#endif
