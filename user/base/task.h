/* SPDX-License-Identifier: MIT */
/* A small piece of work that another thread may do in the meantime. */
#ifndef BASE_TASK_H
#define BASE_TASK_H

#include "base/types.h"

struct task {
	void (*run)(struct task *task);
	/* These are for the executor. A task must be idle when it is submitted. */
	enum {
		TASK_IDLE,
		TASK_QUEUED,
		TASK_RUNNING,
		TASK_DONE,
	} state;
	struct task *next;
};

/* When an executor stops, the tasks that it has not begun become idle again. */
struct executor {
	void (*submit)(struct executor *executor, struct task *task);
	/* Returns when @task is done, or else has been taken back and is idle. */
	void (*withdraw)(struct executor *executor, struct task *task);
};

/* Here @executor may be NULL. */
static inline void task_submit(struct executor *executor, struct task *task)
{
	task->state = TASK_IDLE;
	if (executor)
		executor->submit(executor, task);
}

/* Waits for @task, or runs it if no thread has begun to. */
static inline void task_finish(struct executor *executor, struct task *task)
{
	if (executor)
		executor->withdraw(executor, task);
	if (task->state == TASK_IDLE)
		task->run(task);
}

#endif
