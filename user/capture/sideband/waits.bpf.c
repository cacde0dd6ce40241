// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Reports each period for which a thread of the target is off its CPU, and who woke it. It reads no
 * field of the kernel's own structures, and so needs neither BTF nor tracefs.
 */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#include "capture/descendants.bpf.h"
#include "capture/sideband/waits_shared.h"

#define THREADS_MAX 32768
#define RING_SIZE (4 * 1048576)

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, RING_SIZE);
} ended SEC(".maps");

/* By the task_struct's address. A thread is added when it first leaves its CPU. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, THREADS_MAX);
	__type(key, __u64);
	__type(value, struct observed_wait);
} threads SEC(".maps");

/* The task that a CPU's interrupt or softirq is running on top of, or zero. */
struct interrupted {
	__u64 by_interrupt, by_softirq;
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct interrupted);
} cpus SEC(".maps");

const volatile __u32 root, tool;
volatile __u32 lost;

static struct interrupted *this_cpu(void)
{
	return bpf_map_lookup_elem(&cpus, &(__u32){ 0 });
}

static void leave_cpu(__u64 task, int sleeps)
{
	struct observed_wait *wait = bpf_map_lookup_elem(&threads, &task);

	if (!wait && bpf_map_update_elem(&threads, &task, &(struct observed_wait){ 0 }, BPF_ANY))
		lost = 1;
	wait = wait ?: bpf_map_lookup_elem(&threads, &task);
	if (!wait)
		return;
	wait->pid = current_pid();
	wait->tid = current_tid();
	wait->start = bpf_ktime_get_ns();
	wait->woken = sleeps ? 0 : wait->start;
}

/* The tool reads the ring before it writes each segment, so it needs no wake-up. */
static void reach_cpu(__u64 task)
{
	struct observed_wait *wait = bpf_map_lookup_elem(&threads, &task);

	if (!wait || !wait->start)
		return;
	wait->end = bpf_ktime_get_ns();
	if (bpf_ringbuf_output(&ended, wait, sizeof(*wait), BPF_RB_NO_WAKEUP))
		lost = 1;
	__builtin_memset(wait, 0, sizeof(*wait));
}

/* The arguments are whether it is a preemption, the two tasks, and the first one's state. */
SEC("raw_tp/sched_switch")
int on_switch(struct bpf_raw_tracepoint_args *context)
{
	const __u64 dead = 0x80;

	if (context->args[3] & dead)
		bpf_map_delete_elem(&threads, &(__u64){ context->args[1] });
	else if (current_tid() && is_target(root, tool))
		leave_cpu(context->args[1], !context->args[0] && context->args[3]);
	reach_cpu(context->args[2]);
	return 0;
}

/* This runs in the waker, perhaps before the thread has left its CPU. */
SEC("raw_tp/sched_waking")
int on_waking(struct bpf_raw_tracepoint_args *context)
{
	struct observed_wait *wait = bpf_map_lookup_elem(&threads, &(__u64){ context->args[0] });
	struct interrupted *cpu = this_cpu();
	__u64 task = bpf_get_current_task();

	if (!wait || !cpu)
		return 0;
	wait->by_interrupt = cpu->by_interrupt == task || cpu->by_softirq == task || !current_tid();
	wait->waker_pid = wait->by_interrupt ? 0 : current_pid();
	wait->waker_tid = wait->by_interrupt ? 0 : current_tid();
	bpf_get_current_comm(wait->waker_name, sizeof(wait->waker_name));
	return 0;
}

/* This runs once it is ready to run, perhaps on another CPU. */
SEC("raw_tp/sched_wakeup")
int on_wakeup(struct bpf_raw_tracepoint_args *context)
{
	struct observed_wait *wait = bpf_map_lookup_elem(&threads, &(__u64){ context->args[0] });

	if (wait && wait->start && !wait->woken)
		wait->woken = bpf_ktime_get_ns();
	return 0;
}

#define NOTE_CONTEXT(tracepoint, member, value)                    \
	SEC("raw_tp/" #tracepoint)                                 \
	int on_##tracepoint(void *context __attribute__((unused))) \
	{                                                          \
		struct interrupted *cpu = this_cpu();              \
                                                                   \
		if (cpu)                                           \
			cpu->member = (value);                     \
		return 0;                                          \
	}

NOTE_CONTEXT(irq_handler_entry, by_interrupt, bpf_get_current_task())
NOTE_CONTEXT(irq_handler_exit, by_interrupt, 0)
NOTE_CONTEXT(softirq_entry, by_softirq, bpf_get_current_task())
NOTE_CONTEXT(softirq_exit, by_softirq, 0)

SEC("raw_tp/sched_process_fork")
int on_fork(struct bpf_raw_tracepoint_args *context)
{
	if (root && is_target(root, tool))
		add_descendant(context->args[1]);
	return 0;
}

SEC("raw_tp/sched_process_exit")
int on_task_exit(struct bpf_raw_tracepoint_args *context)
{
	remove_descendant(context->args[0]);
	return 0;
}

char bpf_license[] SEC("license") = "Dual MIT/GPL";
