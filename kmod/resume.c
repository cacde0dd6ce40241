// SPDX-License-Identifier: GPL-2.0
/* Anyone may push onto a task's list at any time. Unlinking an entry needs the task's pi_lock. */
#include "resume.h"

void tt_resume_add(struct task_struct *task, struct callback_head *work)
{
	struct callback_head *head = READ_ONCE(task->task_works);

	do
		work->next = head;
	while (!try_cmpxchg(&task->task_works, &head, work));
	set_tsk_thread_flag(task, TIF_NOTIFY_RESUME);
}

bool tt_resume_cancel(struct task_struct *task, struct callback_head *work)
{
	struct callback_head **link = &task->task_works;
	struct callback_head *found;
	unsigned long flags;

	raw_spin_lock_irqsave(&task->pi_lock, flags);
	while ((found = READ_ONCE(*link))) {
		if (found != work)
			link = &found->next;
		else if (cmpxchg(link, work, work->next) == work)
			break;
	}
	raw_spin_unlock_irqrestore(&task->pi_lock, flags);
	return found;
}
