// SPDX-License-Identifier: GPL-2.0
#include "tickets.h"
#include "resume.h"

void tt_tickets_add(struct tt_tickets *pool, struct tt_ticket *ticket,
		    void (*run)(struct callback_head *work))
{
	ticket->work.func = run;
	ticket->pool = pool;
	hlist_add_head(&ticket->node, &pool->spare);
}

struct tt_ticket *tt_tickets_find(struct tt_tickets *pool, const struct task_struct *task)
{
	struct tt_ticket *ticket;

	hash_for_each_possible(pool->issued, ticket, node, (unsigned long)task) {
		if (ticket->task == task)
			return ticket;
	}
	return NULL;
}

struct tt_ticket *tt_tickets_issue(struct tt_tickets *pool, struct task_struct *task)
{
	struct tt_ticket *ticket = hlist_entry_safe(pool->spare.first, struct tt_ticket, node);

	if (!ticket)
		return NULL;
	hlist_del(&ticket->node);
	hash_add(pool->issued, &ticket->node, (unsigned long)task);
	WRITE_ONCE(ticket->task, task);
	tt_resume_add(task, &ticket->work);
	return ticket;
}

void tt_ticket_return(struct tt_ticket *ticket)
{
	WRITE_ONCE(ticket->task, NULL);
	hash_del(&ticket->node);
	hlist_add_head(&ticket->node, &ticket->pool->spare);
}

bool tt_ticket_revoke(struct tt_ticket *ticket)
{
	struct task_struct *task;
	bool revoked;

	/* A task gives its ticket back before it is released, and is freed through RCU. */
	rcu_read_lock();
	task = READ_ONCE(ticket->task);
	revoked = task && tt_resume_cancel(task, &ticket->work);
	rcu_read_unlock();
	return revoked;
}
