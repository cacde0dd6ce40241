// SPDX-License-Identifier: GPL-2.0
/*
 * Targets are whole processes, so a new thread needs nothing done, nor does one that takes over
 * its leader's ID in exec. Neither does an exit: every fork sets or clears its child's bits, so an
 * ID that is used again starts afresh.
 */
#include <linux/binfmts.h>
#include <linux/sched/coredump.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>

#include "clock.h"
#include "follow.h"

/* With interrupts off: this CPU goes on with @task. */
static void follow_run(struct tt_follow *follow, struct task_struct *task)
{
	if (!READ_ONCE(follow->active) || !test_bit(task->tgid, follow->traced)) {
		if (!tt_swap_has_target(follow->swap))
			return;
		task = NULL;
	}
	tt_switches_log(follow->switches, task);
	tt_swap_switch(follow->swap, task, NULL);
}

static void follow_current(void *follow)
{
	unsigned long flags;

	local_irq_save(flags);
	follow_run(follow, current);
	local_irq_restore(flags);
}

static void probe_switch(void *follow, bool preempt, struct task_struct *prev,
			 struct task_struct *next, unsigned int prev_state)
{
	follow_run(follow, next);
}

static void probe_fork(void *data, struct task_struct *parent, struct task_struct *child)
{
	struct tt_follow *follow = data;

	if (child->tgid == parent->tgid)
		return;
	assign_bit(child->tgid, follow->traced, test_bit(parent->tgid, follow->traced));
	assign_bit(child->tgid, follow->waiting, test_bit(parent->tgid, follow->waiting));
}

/*
 * Exec renames the task after the old program's last instruction in any thread, and just before
 * perf stamps the COMM record that discards the old mappings.
 */
static void probe_rename(void *data, struct task_struct *task, const char *name)
{
	struct tt_follow *follow = data;

	if (task == current && task->in_execve && test_bit(task->tgid, follow->traced))
		tt_swap_fence(follow->swap);
}

/* The new program is mapped, and has not run yet. */
static void probe_exec(void *data, struct task_struct *task, pid_t old_pid,
		       struct linux_binprm *binprm)
{
	struct tt_follow *follow = data;
	/* perf leaves a task on the same test, so there would be no mappings to decode with. */
	bool privileged = get_dumpable(task->mm) != SUID_DUMP_USER;

	if (!test_and_clear_bit(task->tgid, follow->waiting) &&
	    !test_bit(task->tgid, follow->traced))
		return;
	assign_bit(task->tgid, follow->traced, !privileged);
	if (privileged)
		tt_gaps_add_here(&follow->swap->store->gaps, TRACETOOL_GAP_PRIVILEGED, task->tgid,
				 tt_now());
	follow_current(follow);
}

/* These tracepoints are not exported, so they are found by name. */
static struct probe {
	const char *name;
	void *function;
	struct tracepoint *tracepoint;
} probes[] = {
	{ "sched_switch", probe_switch },
	{ "sched_process_fork", probe_fork },
	{ "task_rename", probe_rename },
	{ "sched_process_exec", probe_exec },
};

static void probes_match(struct tracepoint *tracepoint, void *unused)
{
	for (size_t i = 0; i < ARRAY_SIZE(probes); i++) {
		if (!strcmp(tracepoint->name, probes[i].name))
			probes[i].tracepoint = tracepoint;
	}
}

static void probes_detach(struct tt_follow *follow, size_t count)
{
	while (count--)
		tracepoint_probe_unregister(probes[count].tracepoint, probes[count].function,
					    follow);
	tracepoint_synchronize_unregister();
}

static int probes_attach(struct tt_follow *follow, struct tt_error *err)
{
	for_each_kernel_tracepoint(probes_match, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(probes); i++) {
		struct probe *probe = &probes[i];
		int ret = -EOPNOTSUPP;

		if (probe->tracepoint)
			ret = tracepoint_probe_register(probe->tracepoint, probe->function, follow);
		if (ret) {
			probes_detach(follow, i);
			return tt_fail(
				err, ret,
				"cannot attach to the %s tracepoint: use a kernel with CONFIG_FTRACE",
				probe->name);
		}
	}
	return 0;
}

/* Returns the process that thread @tid belongs to, or zero. */
static pid_t process_of(pid_t tid)
{
	struct task_struct *task;
	pid_t pid;

	rcu_read_lock();
	task = pid_task(find_vpid(tid), PIDTYPE_PID);
	pid = task && !(task->flags & PF_KTHREAD) ? task->tgid : 0;
	rcu_read_unlock();
	return pid;
}

/* With the probes attached, so that no child and no reuse of the ID goes unseen. */
static int follow_adopt(struct tt_follow *follow, pid_t tid, bool on_exec, struct tt_error *err)
{
	pid_t pid = process_of(tid);

	if (!pid)
		return tt_fail(err, -ESRCH, "there is no user process %u: check the ID with ps",
			       tid);
	WRITE_ONCE(follow->active, true);
	set_bit(pid, on_exec ? follow->waiting : follow->traced);
	on_each_cpu(follow_current, follow, true);
	return 0;
}

static void follow_free(struct tt_follow *follow)
{
	kvfree(follow->traced);
	kvfree(follow->waiting);
}

int tt_follow_start(struct tt_follow *follow, struct tt_swap *swap, struct tt_switches *switches,
		    pid_t pid, bool on_exec, struct tt_error *err)
{
	int ret = -ENOMEM;

	follow->swap = swap;
	follow->switches = switches;
	follow->traced = kvcalloc(BITS_TO_LONGS(PID_MAX_LIMIT), sizeof(long), GFP_KERNEL);
	follow->waiting = kvcalloc(BITS_TO_LONGS(PID_MAX_LIMIT), sizeof(long), GFP_KERNEL);
	if (!follow->traced || !follow->waiting)
		goto free;
	ret = probes_attach(follow, err);
	if (ret)
		goto free;
	ret = follow_adopt(follow, pid, on_exec, err);
	if (ret)
		goto detach;
	return 0;

detach:
	probes_detach(follow, ARRAY_SIZE(probes));
free:
	follow_free(follow);
	return ret;
}

u64 tt_follow_stop(struct tt_follow *follow)
{
	u64 time;

	/* Sources first: one left running with no probe to stop it would trace a neighbour. */
	WRITE_ONCE(follow->active, false);
	on_each_cpu(follow_current, follow, true);
	time = tt_now();
	probes_detach(follow, ARRAY_SIZE(probes));
	follow_free(follow);
	return time;
}
