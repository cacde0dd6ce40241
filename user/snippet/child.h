/* SPDX-License-Identifier: MIT */
/* The process that runs a snippet, under ptrace. */
#ifndef SNIPPET_CHILD_H
#define SNIPPET_CHILD_H

#include <signal.h>

#include "snippet/binutils.h"
#include "snippet/meter.h"

#define REGISTER_WORDS 64 /* more than any architecture's NT_PRSTATUS */

struct child {
	const struct plan *plan;
	const struct executable *executable;
	unsigned int timeout; /* seconds, for one run */
	pid_t pid;	      /* zero once it has gone */
	int memory_fd;
	sigset_t old_mask;
	u64 registers[REGISTER_WORDS]; /* at its last stop */
	size_t registers_size;
};

/*
 * Starts the child on @cpu, with only its program and the plan's regions mapped. Set @plan,
 * @executable and @timeout first. Call child_end() even after a failure.
 */
int child_start(struct child *child, const struct meter *meter, int cpu, struct error *err);
void child_end(struct child *child);

/* Runs @label once to warm the caches, then again, and returns the second run's readings. */
int child_run(struct child *child, enum label label, struct reading *before, struct reading *after,
	      struct error *err);
/* Fails if the snippet changes the loop's register. */
int child_check_loop(struct child *child, struct error *err);

int child_read_registers(struct child *child, struct error *err);
/* Continues at @label with child->registers, up to the harness's next trap. */
int child_resume(struct child *child, enum label label, struct error *err);

#endif
