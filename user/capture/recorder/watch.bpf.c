// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Evaluates the triggers in the kernel, so that a call that fires none does not wake the tool. It
 * reads no field of the kernel's own structures, and so needs neither BTF nor tracefs.
 */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#include "capture/recorder/watch_shared.h"

#define SIGCONT 18
#define SIGSTOP 19
#define CALLS_MAX 16384
#define DESCENDANTS_MAX 16384

/* AArch64's struct user_pt_regs. */
struct user_registers {
	__u64 x[30], lr, sp, pc;
};

/* The first fields of a fault's siginfo_t. */
struct fault_info {
	__s32 signal, error, code;
	__u64 address;
};

/*
 * A function returns with the stack pointer that it was entered with, so the stack pointer
 * identifies a call at any depth of recursion. A call that an exception or longjmp() abandons stays
 * in the LRU map until it is replaced or evicted.
 */
struct call_key {
	__u64 sp;
	__u32 tid, function;
};

struct timed_call {
	__u64 start;
	__u64 entry;	 /* the address of the function */
	__u32 lr;	 /* the low half, which pointer authentication does not change */
	__u32 continues; /* its last probe was a SITE_CONTINUES */
};

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, CALLS_MAX);
	__type(key, struct call_key);
	__type(value, struct timed_call);
} calls SEC(".maps");

/* Keyed by the task_struct's address, because reading a child's PID would need BTF. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, DESCENDANTS_MAX);
	__type(key, __u64);
	__type(value, __u32);
} descendants SEC(".maps");

/* The processes that the kernel will continue if the tool dies. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, WATCH_HOLDABLE_MAX);
	__type(key, __u32);
	__type(value, __u32);
} holdable SEC(".maps");

/* 64 KiB is the smallest ring that is valid with every page size. */
struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 65536);
} hits SEC(".maps");

const volatile struct watch_settings settings;
volatile struct watch_state state;

static __u32 current_pid(void)
{
	return bpf_get_current_pid_tgid() >> 32;
}

static __u32 current_tid(void)
{
	return bpf_get_current_pid_tgid();
}

static int is_traced(void)
{
	__u64 task = bpf_get_current_task();

	if (!state.armed)
		return 0;
	if (!settings.root)
		return current_pid() != settings.tool;
	return current_pid() == settings.root || bpf_map_lookup_elem(&descendants, &task);
}

/* Returns NULL unless this is the first trigger. The call stack is stored from index @skip. */
static __always_inline struct watch_hit *begin_hit(void *context, __u32 skip)
{
	struct watch_hit *hit;
	long size;

	if (__atomic_exchange_n(&state.fired, 1, __ATOMIC_SEQ_CST))
		return NULL;
	hit = bpf_ringbuf_reserve(&hits, sizeof(*hit), 0);
	if (!hit)
		return NULL;
	__builtin_memset(hit, 0, offsetof(struct watch_hit, chain));
	hit->time = bpf_ktime_get_ns();
	hit->pid = current_pid();
	hit->tid = current_tid();
	size = bpf_get_stack(context, hit->chain + skip,
			     (WATCH_CHAIN_MAX - skip) * sizeof(*hit->chain), BPF_F_USER_STACK);
	hit->depth = skip + (size > 0 ? (__u64)size / sizeof(*hit->chain) : 0);
	return hit;
}

static void hold(void)
{
	__u32 pid = current_pid();

	if (!bpf_map_lookup_elem(&holdable, &pid))
		return;
	/* Pairs with watch_release(): either it sees @held, or this sees @releasing. */
	__atomic_exchange_n(&state.held, pid, __ATOMIC_SEQ_CST);
	bpf_send_signal(SIGSTOP);
	/* The tool's SIGCONT may have arrived before this SIGSTOP. */
	if (state.releasing)
		bpf_send_signal(SIGCONT);
}

static __always_inline void fire(struct user_registers *registers, __u64 site, __u64 entry,
				 __u64 duration)
{
	struct watch_hit *hit =
		site & SITE_RETURNED ? begin_hit(registers, 0) : begin_hit(registers, 1);

	if (!hit)
		return;
	hit->function = site & SITE_FUNCTION;
	hit->entry = entry;
	hit->duration = duration;
	hit->unfinished = !!(site & SITE_MAY_LEAVE);
	/* At an entry or exit there is no frame record, so the caller is in the link register. */
	if (!(site & SITE_RETURNED)) {
		hit->chain[0] = registers->pc;
		hit->chain[1] = registers->lr;
	}
	hold();
	bpf_ringbuf_submit(hit, 0);
}

/* Returns the call in progress at this stack pointer, if it has the same return address. */
static __always_inline struct timed_call *find_call(const struct call_key *key, __u32 lr)
{
	struct timed_call *call = bpf_map_lookup_elem(&calls, key);

	if (call && call->lr != lr)
		call = NULL;
	/*
	 * Without this, the compiler reuses the comparison above instead of testing for NULL, and
	 * the verifier rejects the program.
	 */
	barrier_var(call);
	return call;
}

static __u64 time_excluding_holds(void)
{
	return bpf_ktime_get_ns() - state.time_held;
}

static __always_inline void time_call(struct user_registers *registers, __u64 site, __u64 limit)
{
	struct call_key key = { registers->sp, current_tid(), site & SITE_FUNCTION };
	struct timed_call new = { time_excluding_holds(), registers->pc, registers->lr,
				  !!(site & SITE_CONTINUES) };
	struct timed_call *call = find_call(&key, new.lr);
	__u64 duration;

	if (!call || (site & SITE_ENTRY && !call->continues)) {
		if (site & SITE_ENTRY)
			bpf_map_update_elem(&calls, &key, &new, BPF_ANY);
		return;
	}
	/* The call ended unseen, and its caller has now called a tail callee from the same place.
	 */
	if (site & SITE_CALLEE_ENTRY && !call->continues) {
		bpf_map_delete_elem(&calls, &key);
		return;
	}
	call->continues = new.continues;
	/* The time can step back, if the call began after the start of another thread's hold. */
	duration = new.start > call->start ? new.start - call->start : 0;
	if (site & (SITE_LEAVES | SITE_MAY_LEAVE | SITE_RETURNED) && duration > limit)
		fire(registers, site, call->entry, duration);
	else if (site & (SITE_LEAVES | SITE_RETURNED))
		bpf_map_delete_elem(&calls, &key);
}

SEC("uprobe")
int on_probe(struct user_registers *registers)
{
	__u64 site = bpf_get_attach_cookie(registers);
	__u32 function = site % WATCH_FUNCTIONS_MAX;

	if (state.fired || !is_traced())
		return 0;
	if (settings.limits[function])
		time_call(registers, site, settings.limits[function]);
	else
		fire(registers, site, registers->pc, 0);
	return 0;
}

/* Attached to the module's tracetool_held tracepoint, which fires before held threads resume. */
SEC("raw_tp")
int on_held(struct bpf_raw_tracepoint_args *context)
{
	state.time_held += context->args[0];
	return 0;
}

/* The arguments are the signal, its siginfo, and its sigaction, which begins with the handler. */
SEC("raw_tp/signal_deliver")
int on_signal(struct bpf_raw_tracepoint_args *context)
{
	__s32 signal = context->args[0];
	struct fault_info info;
	struct watch_hit *hit;
	__u64 handler;

	if (!signal_is_crash(signal) || !is_traced() ||
	    (settings.crashes == WATCH_ROOT_CRASH && current_pid() != settings.root) ||
	    bpf_probe_read_kernel(&handler, sizeof(handler), (void *)context->args[2]) || handler)
		return 0;
	hit = begin_hit(context, 0);
	if (!hit)
		return 0;
	bpf_probe_read_kernel(&info, sizeof(info), (void *)context->args[1]);
	hit->signal = signal;
	hit->code = info.code;
	hit->fault_address = info.address;
	bpf_ringbuf_submit(hit, 0);
	return 0;
}

SEC("raw_tp/sched_process_fork")
int on_fork(struct bpf_raw_tracepoint_args *context)
{
	__u64 child = context->args[1];

	if (settings.root && is_traced())
		bpf_map_update_elem(&descendants, &child, &(__u32){ 0 }, BPF_ANY);
	return 0;
}

/* Arms the triggers at exec, because until then a launched command runs the tool's own code. */
SEC("raw_tp/sched_process_exec")
int on_exec(struct bpf_raw_tracepoint_args *context __attribute__((unused)))
{
	if (current_pid() == settings.root)
		state.armed = 1;
	return 0;
}

/* This runs before the dying tool's files are closed, which sends SIGCONT to a stopped process. */
SEC("raw_tp/sched_process_exit")
int on_task_exit(struct bpf_raw_tracepoint_args *context)
{
	__u64 task = context->args[0];

	if (current_tid() == settings.tool)
		state.releasing = 1;
	bpf_map_delete_elem(&descendants, &task);
	return 0;
}

char bpf_license[] SEC("license") = "Dual MIT/GPL";
