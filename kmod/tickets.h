/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A pool of task work for probes, which cannot allocate. A thread has at most one ticket, and owns
 * it until its work gives it back. The caller provides the locking.
 */
#ifndef TT_TICKETS_H
#define TT_TICKETS_H

#include <linux/hashtable.h>
#include <linux/sched.h>

#define TT_TICKET_HASH_BITS 10

struct tt_ticket {
	struct callback_head work;
	struct hlist_node node;
	struct tt_tickets *pool;
	struct task_struct *task; /* NULL while it is spare */
};

/* Must start zeroed. */
struct tt_tickets {
	DECLARE_HASHTABLE(issued, TT_TICKET_HASH_BITS);
	struct hlist_head spare;
};

/* Adds a spare ticket, whose thread will call @run before it resumes in user space. */
void tt_tickets_add(struct tt_tickets *pool, struct tt_ticket *ticket,
		    void (*run)(struct callback_head *work));
/* Returns the ticket that @task has, or NULL. */
struct tt_ticket *tt_tickets_find(struct tt_tickets *pool, const struct task_struct *task);
/* Returns NULL if none is spare. @task must be as tt_resume_add() requires. */
struct tt_ticket *tt_tickets_issue(struct tt_tickets *pool, struct task_struct *task);
void tt_ticket_return(struct tt_ticket *ticket);
/*
 * Cancels the work of an issued ticket, since its thread may stay in a system call for days.
 * Returns false if there is none, or if it has begun. This needs no lock.
 */
bool tt_ticket_revoke(struct tt_ticket *ticket);

#endif
