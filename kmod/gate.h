/* SPDX-License-Identifier: GPL-2.0 */
/* A gate on the way back to user space, where threads sleep while it is closed. */
#ifndef TT_GATE_H
#define TT_GATE_H

#include <linux/sched.h>
#include <linux/tracetool.h>

struct tt_gate;

/* A thread calls @passed as it leaves the gate, with interrupts off. */
struct tt_gate *tt_gate_create(void (*passed)(void *context), void *context);
/* Releases every thread, without waiting for them. Nothing else may be using the gate. */
void tt_gate_destroy(struct tt_gate *gate);
/* Waits for the last thread to leave the module's code. */
void tt_gate_exit(void);

/* Safe in any context. Returns false if the gate was already closed, or is disabled. */
bool tt_gate_close(struct tt_gate *gate);
/* May sleep. */
void tt_gate_open(struct tt_gate *gate);
/* Opens the gate permanently. Safe in any context. */
void tt_gate_disable(struct tt_gate *gate);
bool tt_gate_is_closed(const struct tt_gate *gate);
/* Reports the last completed hold, once. Returns false if there is none to report. */
bool tt_gate_take_hold(struct tt_gate *gate, struct tracetool_hold *hold);
/*
 * If the gate is closed, sends @task to it. Call with interrupts off, for a task that is on this
 * CPU or about to be. Returns true if the task will run no user code until it has called @passed.
 */
bool tt_gate_catch(struct tt_gate *gate, struct task_struct *task);

#endif
