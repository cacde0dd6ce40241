// SPDX-License-Identifier: GPL-2.0
/*
 * Targets are whole processes, marked in bitmaps by TGID. So a new thread needs no action, nor does
 * one that takes over its leader's ID in exec. An exit leaves the bits alone: every fork sets or
 * clears the child's, so a reused ID starts clean.
 *
 * A probe may be preempted, and resume on another CPU, unless its caller has interrupts off. It
 * must not sleep, nor take a lock that sleeps on PREEMPT_RT.
 */
#include <linux/binfmts.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#include "clock.h"
#include "compat.h"
#include "follow.h"
#include "probes.h"
#include "unit.h"

static bool follow_is_system_wide(const struct tt_follow *follow)
{
	return tt_request_has(follow->request, TRACETOOL_TRACE_ALL);
}

static bool follow_is_target(const struct tt_follow *follow, const struct task_struct *task)
{
	return READ_ONCE(follow->active) && test_bit(task->tgid, follow->traced);
}

static bool follow_wants_here(const struct tt_follow *follow, const struct task_struct *task)
{
	unsigned int cpu = smp_processor_id();

	if (!follow_is_target(follow, task) || !cpumask_test_cpu(cpu, &follow->request->cpus))
		return false;
	/* Hotplug threads run while the CPU has no source. */
	return !(task->flags & PF_KTHREAD) || (follow->request->options.kernel && cpu_active(cpu));
}

static void follow_log(struct tt_follow *follow, const struct task_struct *target)
{
	if (!follow->switches->logs)
		return;
	tt_switches_log(follow->switches, target);
	tt_lossless_filled(follow->lossless);
}

/*
 * Starts or stops this CPU's source for @task, with interrupts off. A held task is not traced: just
 * starting a source generates trace, and the task may wake in the kernel any number of times.
 */
static void follow_run(struct tt_follow *follow, struct task_struct *task)
{
	/* Code that is changed on a CPU that is not traced may run on one that is. */
	tt_code_watch_switch(READ_ONCE(follow->code), follow_is_target(follow, task) ? task : NULL);
	if (follow_wants_here(follow, task) && !tt_lossless_holds(follow->lossless, task)) {
		follow_log(follow, task);
		tt_swap_switch(follow->swap, task, tt_filters_ranges(&follow->filters, task->tgid));
	} else if (tt_swap_has_target(follow->swap)) {
		follow_log(follow, NULL);
		tt_swap_switch(follow->swap, NULL, NULL);
	} else {
		/* A target may have stopped being one while it ran a guest. */
		tt_unit_flush_gap(tt_swap_unit(follow->swap));
	}
}

void tt_follow_recheck(void *follow)
{
	unsigned long flags;

	local_irq_save(flags);
	follow_run(follow, current);
	local_irq_restore(flags);
}

static void follow_lose(struct tt_follow *follow, pid_t pid, enum tracetool_gap_reason reason)
{
	clear_bit(pid, follow->traced);
	clear_bit(pid, follow->waiting);
	tt_gaps_add_here(&follow->swap->store->gaps, reason, pid, tt_now());
}

static void probe_switch(void *follow, bool preempt, struct task_struct *prev,
			 struct task_struct *next, unsigned int prev_state)
{
	follow_run(follow, next);
}

static void probe_fork(void *data, struct task_struct *parent, struct task_struct *child)
{
	struct tt_follow *follow = data;
	bool traced, waiting;

	if (child->tgid == parent->tgid)
		return;
	traced = follow_is_system_wide(follow) || test_bit(parent->tgid, follow->traced);
	waiting = test_bit(parent->tgid, follow->waiting);
	assign_bit(child->tgid, follow->traced, traced);
	assign_bit(child->tgid, follow->waiting, waiting);
	tt_code_watch_fork(follow->code, parent->tgid, child->tgid);
	if ((traced || waiting) && tt_filters_fork(&follow->filters, parent->tgid, child->tgid))
		follow_lose(follow, child->tgid, TRACETOOL_GAP_NO_MEMORY);
}

/*
 * Exec renames the task after the old program's last instruction in any thread, and just before
 * perf stamps the COMM record that discards the old mappings.
 */
static void probe_rename(void *data, struct task_struct *task, const char *name)
{
	struct tt_follow *follow = data;

	if (task != current || !task->in_execve)
		return;
	tt_filters_exec(&follow->filters, task->tgid);
	tt_code_watch_exec(follow->code);
	if (test_bit(task->tgid, follow->traced))
		tt_swap_fence(follow->swap);
}

/*
 * A kprobe on perf_event_mmap(), which timestamps the MMAP2 record. The old code at these addresses
 * is gone, and the mmap lock keeps the new code from being faulted in. No tracepoint fires at that
 * moment.
 */
static int probe_mapping(struct kprobe *probe, struct pt_regs *regs)
{
	struct tt_follow *follow = container_of(probe, struct tt_follow, mapping_probe);
	const struct vm_area_struct *vma = (void *)regs_get_kernel_argument(regs, 0);
	bool traced = test_bit(current->tgid, follow->traced);

	if (!(vma->vm_flags & VM_EXEC) || vma->vm_mm != current->mm)
		return 0;
	tt_filters_map(&follow->filters, current->tgid, vma);
	if (!traced && !(current->in_execve && test_bit(current->tgid, follow->waiting)))
		return 0;
	/* An exec has already fenced. Otherwise the fence also loads the new filter ranges. */
	if (!tt_code_watch_map(follow->code, vma) && !current->in_execve)
		tt_swap_fence(follow->swap);
	return 0;
}

/* perf drops its per-task events on the same condition, so no mappings would be recorded. */
static bool follow_must_leave(const struct tt_follow *follow, struct task_struct *task)
{
	return !follow_is_system_wide(follow) && !task_is_dumpable_by_owner(task);
}

/* The new program is mapped, and has not run yet. */
static void probe_exec(void *data, struct task_struct *task, pid_t old_pid,
		       struct linux_binprm *binprm)
{
	struct tt_follow *follow = data;

	if (!test_and_clear_bit(task->tgid, follow->waiting) &&
	    !test_bit(task->tgid, follow->traced))
		return;
	if (follow_must_leave(follow, task))
		follow_lose(follow, task->tgid, TRACETOOL_GAP_PRIVILEGED);
	else
		set_bit(task->tgid, follow->traced);
	tt_follow_recheck(follow);
}

static void probe_process_exit(void *data, struct task_struct *task, bool group_dead)
{
	struct tt_follow *follow = data;

	if (atomic_read(&task->signal->live))
		return;
	tt_filters_exit(&follow->filters, task->tgid);
	/* A child that inherited the session's file keeps it open, and may itself be held. */
	if (task->tgid == follow->request->sender)
		tt_lossless_disable(follow->lossless);
}

#ifdef CONFIG_KVM
/*
 * Stops the source while a guest runs. Guest user code has the same exception level and thread ID
 * as the target, so it would be decoded against the target's code, and only some CPUs can prohibit
 * trace in a guest. KVM has interrupts off here, and preemption off until the guest exits.
 */
static void probe_guest_entry(void *data, unsigned long pc)
{
	struct tt_follow *follow = data;

	if (!tt_swap_has_target(follow->swap))
		return;
	follow_log(follow, NULL);
	tt_swap_enter_guest(follow->swap);
}

static void probe_guest_exit(void *follow, int ret, unsigned int esr_ec, unsigned long pc)
{
	tt_follow_recheck(follow);
}
#endif

static const struct tt_probe probes[] = {
	TT_PROBE(sched_switch, probe_switch),
	TT_PROBE(sched_process_fork, probe_fork),
	TT_PROBE(task_rename, probe_rename),
	TT_PROBE(sched_process_exec, probe_exec),
	TT_PROBE(sched_process_exit, probe_process_exit),
#ifdef CONFIG_KVM
	TT_PROBE(kvm_entry, probe_guest_entry),
	TT_PROBE(kvm_exit, probe_guest_exit),
#endif
	{},
};

/* The kprobe is optional, except for filters by file. Without it the reader hides replaced code. */
static int follow_attach_mappings(struct tt_follow *follow, struct tt_error *err)
{
	int ret;

	follow->mapping_probe.symbol_name = "perf_event_mmap";
	follow->mapping_probe.pre_handler = probe_mapping;
	ret = register_kprobe(&follow->mapping_probe);
	follow->sees_mappings = !ret;
	if (!ret || ret == -ENOMEM)
		return ret;
	if (follow->filters.by_file)
		return tt_fail(
			err, -EOPNOTSUPP,
			"filters by file need a kernel with CONFIG_KPROBES: give addresses instead");
	if (follow->code)
		return tt_fail(err, -EOPNOTSUPP,
			       "reporting generated code needs a kernel with CONFIG_KPROBES");
	return 0;
}

static void follow_detach(struct tt_follow *follow)
{
	if (follow->sees_mappings)
		unregister_kprobe(&follow->mapping_probe);
	tt_probes_detach(probes, follow);
}

static int follow_adopt_task(struct tt_follow *follow, struct task_struct *task,
			     struct tt_error *err)
{
	const struct tt_request *request = follow->request;
	bool on_exec = tt_request_has(request, TRACETOOL_TRACE_ON_EXEC);
	int ret;

	if (!task || (task->flags & PF_KTHREAD))
		return tt_fail(err, -ESRCH, "there is no user process %u: check the ID with ps",
			       request->target);
	if (task->tgid == request->sender && tt_request_has(request, TRACETOOL_TRACE_LOSSLESS))
		return tt_fail(
			err, -EINVAL,
			"a lossless capture would hold its own reader: trace another process");
	ret = tt_filters_adopt(&follow->filters, task);
	if (!ret)
		set_bit(task->tgid, on_exec ? follow->waiting : follow->traced);
	return ret;
}

/* Call with the probes attached, so that no fork and no reuse of the ID is missed. */
static int follow_adopt(struct tt_follow *follow, struct tt_error *err)
{
	struct pid *pid = find_get_pid(follow->request->target);
	struct task_struct *task = get_pid_task(pid, PIDTYPE_PID);
	int ret = follow_adopt_task(follow, task, err);

	if (task)
		put_task_struct(task);
	put_pid(pid);
	return ret;
}

static int follow_attach(struct tt_follow *follow, struct tt_error *err)
{
	int ret = tt_probes_attach(probes, follow, err);

	if (ret)
		return ret;
	ret = follow_attach_mappings(follow, err);
	if (!ret && !follow_is_system_wide(follow))
		ret = follow_adopt(follow, err);
	if (ret)
		follow_detach(follow);
	return ret;
}

static unsigned long *pid_map_alloc(void)
{
	return kvcalloc(BITS_TO_LONGS(PID_MAX_LIMIT), sizeof(long), GFP_KERNEL | __GFP_NOWARN);
}

static int follow_alloc(struct tt_follow *follow)
{
	follow->traced = pid_map_alloc();
	follow->waiting = pid_map_alloc();
	if (!follow->traced || !follow->waiting)
		return -ENOMEM;
	if (follow_is_system_wide(follow)) {
		/* That includes the idle tasks, which are kernel threads with ID 0. */
		bitmap_fill(follow->traced, PID_MAX_LIMIT);
		clear_bit(follow->request->sender, follow->traced);
	}
	return 0;
}

static int follow_watch_code(struct tt_follow *follow, struct tt_error *err)
{
	struct tt_code_watch *code;

	if (!tt_request_has(follow->request, TRACETOOL_TRACE_CODE))
		return 0;
	code = tt_code_watch_start(follow->swap, &follow->swap->drain->code, follow->traced, err);
	if (!IS_ERR(code))
		follow->code = code;
	return PTR_ERR_OR_ZERO(code);
}

static void follow_free(struct tt_follow *follow)
{
	struct tt_code_watch *code = follow->code;

	/* A thread that leaves the gate may still call tt_follow_recheck(), with interrupts off. */
	WRITE_ONCE(follow->code, NULL);
	if (code)
		synchronize_rcu();
	tt_code_watch_stop(code);
	kvfree(follow->traced);
	kvfree(follow->waiting);
	tt_filters_destroy(&follow->filters);
}

int tt_follow_prepare(struct tt_follow *follow, struct tt_error *err)
{
	int ret = tt_filters_init(&follow->filters, follow->request, err);

	if (ret)
		return ret;
	ret = follow_alloc(follow) ?: follow_watch_code(follow, err) ?: follow_attach(follow, err);
	if (ret)
		follow_free(follow);
	return ret;
}

void tt_follow_start(struct tt_follow *follow)
{
	WRITE_ONCE(follow->active, true);
	on_each_cpu(tt_follow_recheck, follow, true);
}

u64 tt_follow_stop(struct tt_follow *follow)
{
	u64 time;

	/* Stop the sources first. Without the probes, one would go on tracing other tasks. */
	WRITE_ONCE(follow->active, false);
	on_each_cpu(tt_follow_recheck, follow, true);
	time = tt_now();
	WRITE_ONCE(follow->swap->store->time_limit, time);
	tt_lossless_disable(follow->lossless);
	follow_detach(follow);
	follow_free(follow);
	return time;
}
