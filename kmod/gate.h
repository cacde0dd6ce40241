/* SPDX-License-Identifier: GPL-2.0 */
/* A gate on the way back to user space, where threads sleep while it is closed. */
#ifndef TT_GATE_H
#define TT_GATE_H

#include <linux/sched.h>
#include <linux/tracetool.h>

struct tt_gate;

/* A thread calls @passed as it leaves the gate, with interrupts off. */
struct tt_gate *tt_gate_create(void (*passed)(void *context), void *context);
/* Once nothing else uses the gate. It lets every thread go, and waits for none. */
void tt_gate_destroy(struct tt_gate *gate);
/* Waits for the last thread to leave the module's code. */
void tt_gate_exit(void);

/* From any context. Returns false if it was closed already, or is open for good. */
bool tt_gate_close(struct tt_gate *gate);
/* From a context that may sleep. */
void tt_gate_open(struct tt_gate *gate);
/* From any context. */
void tt_gate_open_for_good(struct tt_gate *gate);
bool tt_gate_is_closed(const struct tt_gate *gate);
/* Gives the time that threads waited before the last opening, once. False if none did. */
bool tt_gate_take_hold(struct tt_gate *gate, struct tracetool_hold *hold);
/*
 * With interrupts off, for a task that is on this CPU or about to be. Returns true if the task
 * will run no user code until it has called @passed.
 */
bool tt_gate_catch(struct tt_gate *gate, struct task_struct *task);

#endif
