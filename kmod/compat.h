/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives earlier kernels, from Linux 6.1 on, the interfaces of current mainline. Kbuild defines
 * HAVE_NAME where the kernel has that symbol or header. No other file tests the kernel's version.
 */
#ifndef TT_COMPAT_H
#define TT_COMPAT_H

#include <linux/version.h>

#define KERNEL_BEFORE(major, minor) \
	(LINUX_VERSION_MAJOR * 1000 + LINUX_VERSION_PATCHLEVEL < (major)*1000 + (minor))

#ifndef HAVE_HRTIMER_SETUP
#include <linux/hrtimer.h>

static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

/* The CPUs that a per-CPU interrupt reaches used to be a property of its number. */
#ifndef HAVE_PLATFORM_GET_IRQ_AFFINITY
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/platform_device.h>

static inline int platform_get_irq_affinity(struct platform_device *pdev, unsigned int index,
					    const struct cpumask **affinity)
{
	struct cpumask *cpus = devm_kzalloc(&pdev->dev, sizeof(*cpus), GFP_KERNEL);
	int irq = cpus ? platform_get_irq(pdev, index) : -ENOMEM;

	*affinity = cpus;
	return irq < 0 ? irq : irq_get_percpu_devid_partition(irq, cpus) ?: irq;
}

static inline int request_percpu_irq_affinity(unsigned int irq, irq_handler_t handler,
					      const char *name, const struct cpumask *affinity,
					      void __percpu *data)
{
	return request_percpu_irq(irq, handler, name, data);
}
#endif

/* Whether a task may dump core used to be a flag of its address space. */
#ifdef HAVE_EXEC_STATE_H
#include <linux/sched/exec_state.h>

/* The kernel's own accessor is not exported. */
static inline bool task_is_dumpable_by_owner(struct task_struct *task)
{
	bool dumpable;

	rcu_read_lock();
	dumpable = READ_ONCE(rcu_dereference(task->exec_state)->dumpable) == TASK_DUMPABLE_OWNER;
	rcu_read_unlock();
	return dumpable;
}
#else
#include <linux/sched/coredump.h>

static inline bool task_is_dumpable_by_owner(struct task_struct *task)
{
	return get_dumpable(task->mm) == SUID_DUMP_USER;
}
#endif

/*
 * Older kernels do not export perf's LSM checks. If only perf_allow_kernel() is available, that
 * stricter check replaces perf_allow_cpu(). If neither is, only capabilities are checked.
 */
#include <linux/perf_event.h>
#if !defined(HAVE_PERF_ALLOW_KERNEL)
#define perf_allow_kernel() 0
#elif defined(PERF_ALLOW_TAKES_ATTR)
#define perf_allow_kernel() perf_allow_kernel(&(struct perf_event_attr){})
#endif
#ifndef HAVE_PERF_ALLOW_CPU
#define perf_allow_cpu() perf_allow_kernel()
#endif

/* The tracepoint sched_process_exit had no argument to say that the whole process has ended. */
#if KERNEL_BEFORE(6, 16)
#define probe_process_exit(data, task, ...) probe_process_exit(data, task)
#endif

/* Probes used to run with preemption off, where a real-time kernel cannot allocate memory. */
#define PROBES_CAN_ALLOCATE (!IS_ENABLED(CONFIG_PREEMPT_RT) || !KERNEL_BEFORE(7, 0))

#ifdef CONFIG_ARM64
#include <linux/kvm_host.h>

/* Without these, KVM reads the TRBE's state itself before it enters a guest. */
#ifndef HAVE_KVM_ENABLE_TRBE
#define kvm_enable_trbe() ((void)0)
#define kvm_disable_trbe() ((void)0)
#endif

/* Header packages omit KVM's tracepoints, so probes are only type-checked in a full source tree. */
#if defined(CONFIG_KVM) && defined(HAVE_KVM_TRACE_H)
#include <../kvm/trace_arm.h>
#else
void check_trace_callback_type_kvm_entry(void (*probe)(void *data, unsigned long pc));
void check_trace_callback_type_kvm_exit(void (*probe)(void *data, int ret, unsigned int esr_ec,
						      unsigned long pc));
#endif
#endif

#endif
