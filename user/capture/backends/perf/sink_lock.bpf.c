// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A spin lock across kprobes. The driver runs with interrupts off, so the holder stays on its CPU.
 * If a probe is ever missed or a wait is too long, the lock is abandoned and the tool is told.
 */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

/* The holder may be copying a whole sink. */
#define WAIT_MAX_NS 200000000
/* The most that bpf_loop() allows. */
#define SPINS_MAX (1 << 23)

__u32 holder; /* the holder's CPU number plus one, or zero */
volatile __u32 abandoned;
__u64 starts;

struct waiter {
	__u64 deadline;
	__u32 self;
	__u32 locked;
};

static long try_lock(__u32 spin __attribute__((unused)), struct waiter *waiter)
{
	if (!*(volatile __u32 *)&holder)
		waiter->locked = !__sync_val_compare_and_swap(&holder, 0, waiter->self);
	return waiter->locked || abandoned || bpf_ktime_get_ns() > waiter->deadline;
}

static __always_inline void lock(void)
{
	struct waiter waiter = { bpf_ktime_get_ns() + WAIT_MAX_NS, bpf_get_smp_processor_id() + 1 };

	if (!abandoned && holder != waiter.self)
		bpf_loop(SPINS_MAX, try_lock, &waiter, 0);
	if (!waiter.locked)
		abandoned = 1;
}

SEC("kprobe")
int before_start(void *registers __attribute__((unused)))
{
	__sync_fetch_and_add(&starts, 1);
	lock();
	return 0;
}

SEC("kprobe")
int before_stop(void *registers __attribute__((unused)))
{
	lock();
	return 0;
}

SEC("kretprobe")
int unlock(void *registers __attribute__((unused)))
{
	__u32 self = bpf_get_smp_processor_id() + 1;

	if (__sync_val_compare_and_swap(&holder, self, 0) != self)
		abandoned = 1;
	return 0;
}

char bpf_license[] SEC("license") = "Dual MIT/GPL";
