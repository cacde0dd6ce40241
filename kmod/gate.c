// SPDX-License-Identifier: GPL-2.0
/*
 * SIGSTOP would hold a target too, but its parent would see that: a shell takes the terminal from
 * a stopped job. It also fails some system calls with EINTR, anyone's SIGCONT undoes it, and ours
 * would undo a debugger's or a user's stop.
 */
#include <linux/hashtable.h>
#include <linux/irq_work.h>
#include <linux/kref.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/wait_bit.h>

#include "clock.h"
#include "gate.h"
#include "resume.h"

#define CREATE_TRACE_POINTS
#include "hold_event.h"

/* Preallocated, as the sched_switch probe cannot allocate. Further threads are not held. */
#define TICKETS 8192
#define TICKET_HASH_BITS 10

/* The task work that sends one thread to the gate. The thread owns it until it has passed. */
struct ticket {
	struct callback_head work;
	struct hlist_node node;
	struct tt_gate *gate;
	struct task_struct *task; /* NULL while it is spare */
};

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
	DECLARE_HASHTABLE(issued, TICKET_HASH_BITS);
	struct hlist_head spare;
	struct ticket tickets[TICKETS];
};

static atomic_t gate_count;

static void gate_free(struct kref *users)
{
	kvfree(container_of(users, struct tt_gate, users));
	if (atomic_dec_and_test(&gate_count))
		wake_up_var(&gate_count);
}

/* Frees the ticket before it calls @passed, which may need to catch the thread again. */
static void ticket_return(struct tt_gate *gate, struct ticket *ticket)
{
	void (*passed)(void *context);

	raw_spin_lock_irq(&gate->lock);
	WRITE_ONCE(ticket->task, NULL);
	hash_del(&ticket->node);
	hlist_add_head(&ticket->node, &gate->spare);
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
	struct ticket *ticket = container_of(work, struct ticket, work);
	struct tt_gate *gate = ticket->gate;

	if (!(current->flags & PF_EXITING)) {
		gate_note_arrival(gate);
		wait_event_killable(gate->sleepers, !READ_ONCE(gate->closed));
	}
	ticket_return(gate, ticket);
	kref_put(&gate->users, gate_free);
}

static bool gate_has_caught(struct tt_gate *gate, const struct task_struct *task)
{
	struct ticket *ticket;

	hash_for_each_possible(gate->issued, ticket, node, (unsigned long)task) {
		if (ticket->task == task)
			return true;
	}
	return false;
}

static bool ticket_issue(struct tt_gate *gate, struct task_struct *task)
{
	struct ticket *ticket = hlist_entry_safe(gate->spare.first, struct ticket, node);

	if (!ticket)
		return false;
	hlist_del(&ticket->node);
	hash_add(gate->issued, &ticket->node, (unsigned long)task);
	WRITE_ONCE(ticket->task, task);
	kref_get(&gate->users);
	tt_resume_add(task, &ticket->work);
	return true;
}

bool tt_gate_catch(struct tt_gate *gate, struct task_struct *task)
{
	bool caught;

	/* A dying thread would not sleep, so it would be caught again in an endless loop. */
	if (!READ_ONCE(gate->closed) || (task->flags & PF_EXITING) || fatal_signal_pending(task))
		return false;
	raw_spin_lock(&gate->lock);
	caught = gate_has_caught(gate, task) || ticket_issue(gate, task);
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
	for (struct ticket *ticket = gate->tickets; ticket < gate->tickets + TICKETS; ticket++) {
		ticket->work.func = tracetool_hold;
		ticket->gate = gate;
		hlist_add_head(&ticket->node, &gate->spare);
	}
	atomic_inc(&gate_count);
	return gate;
}

/* Cancels unrun work, since a thread that was caught in a system call may stay there for days. */
static void ticket_revoke(struct tt_gate *gate, struct ticket *ticket)
{
	struct task_struct *task;
	bool revoked;

	/* A task gives its ticket back before it is released, and is freed through RCU. */
	rcu_read_lock();
	task = READ_ONCE(ticket->task);
	revoked = task && tt_resume_cancel(task, &ticket->work);
	rcu_read_unlock();
	if (revoked)
		kref_put(&gate->users, gate_free);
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
	for (size_t i = 0; i < TICKETS; i++)
		ticket_revoke(gate, &gate->tickets[i]);
	kref_put(&gate->users, gate_free);
}

void tt_gate_exit(void)
{
	wait_var_event(&gate_count, !atomic_read(&gate_count));
	/* The thread that freed the last gate may have been preempted before it returned. */
	synchronize_rcu_tasks();
}
