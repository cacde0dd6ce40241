// SPDX-License-Identifier: GPL-2.0
/*
 * SIGSTOP would hold a target too, but its parent would see that: a shell takes the terminal from
 * a stopped job. It also fails some system calls with EINTR, anyone's SIGCONT undoes it, and ours
 * would undo a debugger's or a user's stop.
 */
#include <linux/irq_work.h>
#include <linux/kref.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/wait_bit.h>

#include "clock.h"
#include "gate.h"
#include "tickets.h"

#define CREATE_TRACE_POINTS
#include "hold_event.h"

/* Preallocated, as the sched_switch probe cannot allocate. Further threads are not held. */
#define TICKETS 8192

struct tt_gate {
	/* Each issued ticket holds a reference: its work may run after tt_gate_destroy(). */
	struct kref users;
	wait_queue_head_t sleepers;
	/* Wakes the sleepers for a probe, which cannot take the wait queue's lock on PREEMPT_RT. */
	struct irq_work wake;
	void *context;

	raw_spinlock_t lock; /* protects the fields below */
	void (*passed)(void *context);
	bool closed;
	bool disabled;
	u64 held_since;		    /* when the first thread began to wait, or zero */
	struct tracetool_hold last; /* kept for tt_gate_take_hold() */
	struct tt_tickets pool;
	struct tt_ticket tickets[TICKETS]; /* each sends one thread to the gate */
};

static atomic_t gate_count;

static void gate_free(struct kref *users)
{
	kvfree(container_of(users, struct tt_gate, users));
	if (atomic_dec_and_test(&gate_count))
		wake_up_var(&gate_count);
}

/* Frees the ticket before it calls @passed, which may need to catch the thread again. */
static void gate_pass(struct tt_gate *gate, struct tt_ticket *ticket)
{
	void (*passed)(void *context);

	raw_spin_lock_irq(&gate->lock);
	tt_ticket_return(ticket);
	passed = gate->passed;
	raw_spin_unlock(&gate->lock);
	if (passed)
		passed(gate->context);
	local_irq_enable();
}

static void gate_note_arrival(struct tt_gate *gate)
{
	raw_spin_lock_irq(&gate->lock);
	if (gate->closed && !gate->held_since)
		gate->held_since = tt_now();
	raw_spin_unlock_irq(&gate->lock);
}

/* The name is what ps shows as a held thread's wait channel. */
static void tracetool_hold(struct callback_head *work)
{
	struct tt_ticket *ticket = container_of(work, struct tt_ticket, work);
	struct tt_gate *gate = container_of(ticket->pool, struct tt_gate, pool);

	if (!(current->flags & PF_EXITING)) {
		gate_note_arrival(gate);
		wait_event_killable(gate->sleepers, !READ_ONCE(gate->closed));
	}
	gate_pass(gate, ticket);
	kref_put(&gate->users, gate_free);
}

bool tt_gate_catch(struct tt_gate *gate, struct task_struct *task)
{
	bool caught;

	/* A dying thread would not sleep, so it would be caught again in an endless loop. */
	if (!READ_ONCE(gate->closed) || (task->flags & PF_EXITING) || fatal_signal_pending(task))
		return false;
	raw_spin_lock(&gate->lock);
	caught = tt_tickets_find(&gate->pool, task);
	if (!caught && tt_tickets_issue(&gate->pool, task)) {
		kref_get(&gate->users);
		caught = true;
	}
	raw_spin_unlock(&gate->lock);
	return caught;
}

bool tt_gate_close(struct tt_gate *gate)
{
	unsigned long flags;
	bool closing;

	raw_spin_lock_irqsave(&gate->lock, flags);
	closing = !gate->closed && !gate->disabled;
	if (closing)
		WRITE_ONCE(gate->closed, true);
	raw_spin_unlock_irqrestore(&gate->lock, flags);
	return closing;
}

static void gate_open(struct tt_gate *gate, bool disable)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&gate->lock, flags);
	if (gate->held_since) {
		gate->last.time_start = gate->held_since;
		gate->last.time_end = tt_now();
		gate->held_since = 0;
		trace_tracetool_held(gate->last.time_end - gate->last.time_start);
	}
	gate->disabled |= disable;
	WRITE_ONCE(gate->closed, false);
	raw_spin_unlock_irqrestore(&gate->lock, flags);
}

static void gate_wake(struct irq_work *work)
{
	wake_up_all(&container_of(work, struct tt_gate, wake)->sleepers);
}

void tt_gate_open(struct tt_gate *gate)
{
	gate_open(gate, false);
	wake_up_all(&gate->sleepers);
}

void tt_gate_disable(struct tt_gate *gate)
{
	gate_open(gate, true);
	irq_work_queue(&gate->wake);
}

bool tt_gate_is_closed(const struct tt_gate *gate)
{
	return READ_ONCE(gate->closed);
}

bool tt_gate_take_hold(struct tt_gate *gate, struct tracetool_hold *hold)
{
	raw_spin_lock_irq(&gate->lock);
	*hold = gate->last;
	gate->last.time_end = 0;
	raw_spin_unlock_irq(&gate->lock);
	return hold->time_end;
}

struct tt_gate *tt_gate_create(void (*passed)(void *context), void *context)
{
	struct tt_gate *gate = kvzalloc(sizeof(*gate), GFP_KERNEL | __GFP_NOWARN);

	if (!gate)
		return NULL;
	kref_init(&gate->users);
	init_waitqueue_head(&gate->sleepers);
	init_irq_work(&gate->wake, gate_wake);
	raw_spin_lock_init(&gate->lock);
	gate->passed = passed;
	gate->context = context;
	for (size_t i = 0; i < TICKETS; i++)
		tt_tickets_add(&gate->pool, &gate->tickets[i], tracetool_hold);
	atomic_inc(&gate_count);
	return gate;
}

void tt_gate_destroy(struct tt_gate *gate)
{
	raw_spin_lock_irq(&gate->lock);
	gate->passed = NULL;
	raw_spin_unlock_irq(&gate->lock);
	/* Wait for calls of @passed that are in progress. They run with interrupts off. */
	synchronize_rcu();
	tt_gate_disable(gate);
	irq_work_sync(&gate->wake);
	for (size_t i = 0; i < TICKETS; i++) {
		if (tt_ticket_revoke(&gate->tickets[i]))
			kref_put(&gate->users, gate_free);
	}
	kref_put(&gate->users, gate_free);
}

void tt_gate_exit(void)
{
	wait_var_event(&gate_count, !atomic_read(&gate_count));
	/* The thread that freed the last gate may have been preempted before it returned. */
	synchronize_rcu_tasks();
}
