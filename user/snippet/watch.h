/* SPDX-License-Identifier: MIT */
/* Resumes the child under ptrace, and explains any crash, exit or time-out. */
#ifndef SNIPPET_WATCH_H
#define SNIPPET_WATCH_H

#include "snippet/child.h"

int watch_read_registers(struct child *child, struct error *err);
/* Continues at @label with child->registers, up to the harness's next trap. */
int watch_run(struct child *child, enum label label, struct error *err);

#endif
