// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Evaluates the triggers in the kernel, so that a call that fires none does not wake the tool. It
 * reads no field of the kernel's own structures, and so needs neither BTF nor tracefs.
 */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#include "capture/descendants.bpf.h"
#include "capture/recorder/watch_shared.h"

#define SIGCONT 18
#define SIGSTOP 19
#define CALLS_MAX 16384
#define KERNEL_CHAIN_MAX (WATCH_CHAIN_MAX / 2)

/* AArch64's struct user_pt_regs, with which a kprobe's struct pt_regs begins too. */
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
	__u64 reported;	 /* its duration when it last fired, which it may do before it ends */
	__u32 lr;	 /* the low half, which pointer authentication does not change */
	__u32 continues; /* its last probe was a SITE_CONTINUES */
};

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, CALLS_MAX);
	__type(key, struct call_key);
	__type(value, struct timed_call);
} calls SEC(".maps");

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

static int is_traced(void)
{
	return state.armed && is_target(settings.root, settings.tool);
}

static int is_passed_over(void)
{
	return settings.skip &&
	       __atomic_fetch_add(&state.firings, 1, __ATOMIC_SEQ_CST) < settings.skip;
}

static int is_first_trigger(void)
{
	return !__atomic_exchange_n(&state.fired, 1, __ATOMIC_SEQ_CST);
}

static __always_inline struct watch_hit *begin_hit(__u64 time)
{
	struct watch_hit *hit = bpf_ringbuf_reserve(&hits, sizeof(*hit), 0);

	if (!hit)
		return NULL;
	__builtin_memset(hit, 0, offsetof(struct watch_hit, chain));
	hit->time = time;
	hit->pid = current_pid();
	hit->tid = current_tid();
	return hit;
}

/* Stores up to @room frames from index @at, and returns the index after them. */
static __always_inline __u64 add_frames(void *context, struct watch_hit *hit, __u64 at, __u32 room,
					__u64 flags)
{
	long size = bpf_get_stack(context, hit->chain + at, room * sizeof(*hit->chain), flags);

	return at + (size > 0 ? (__u64)size / sizeof(*hit->chain) : 0);
}

static __always_inline void add_chain(struct user_registers *registers, struct watch_hit *hit,
				      __u64 site)
{
	__u64 depth;

	if (site & SITE_RETURNED) {
		hit->depth = add_frames(registers, hit, 0, WATCH_CHAIN_MAX, BPF_F_USER_STACK);
		return;
	}
	if (site & SITE_KERNEL) {
		depth = add_frames(registers, hit, 1, KERNEL_CHAIN_MAX - 1, 0);
		/* Otherwise the verifier may see the bound tested on a copy. */
		barrier_var(depth);
		if (depth > 1 && depth < KERNEL_CHAIN_MAX)
			depth = add_frames(registers, hit, depth, KERNEL_CHAIN_MAX,
					   BPF_F_USER_STACK);
	} else {
		depth = add_frames(registers, hit, 1, WATCH_CHAIN_MAX - 1, BPF_F_USER_STACK);
	}
	/* At an entry or exit there is no frame record, so the caller is in the link register. */
	hit->chain[0] = registers->pc;
	hit->chain[1] = registers->lr;
	hit->depth = depth;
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

/* Half of the ring stays free, so that there is room for a trigger that ends the recording. */
static int is_worth_keeping(__u64 duration)
{
	if (duration <= state.floor)
		return 0;
	if (bpf_ringbuf_query(&hits, BPF_RB_AVAIL_DATA) <
	    bpf_ringbuf_query(&hits, BPF_RB_RING_SIZE) / 2)
		return 1;
	if (duration > state.slowest_lost)
		state.slowest_lost = duration;
	return 0;
}

static __always_inline void fire(struct user_registers *registers, __u64 site, __u64 time,
				 const struct timed_call *call)
{
	int kept = settings.keeps && call->reported;
	struct watch_hit *hit;

	if (kept ? !is_worth_keeping(call->reported) : !is_first_trigger())
		return;
	hit = begin_hit(time);
	if (!hit)
		return;
	hit->function = site & SITE_FUNCTION;
	hit->entry = call->entry;
	hit->start = call->start;
	hit->duration = call->reported;
	hit->unfinished = !!(site & SITE_MAY_LEAVE);
	hit->in_kernel = !!(site & SITE_KERNEL);
	add_chain(registers, hit, site);
	/* A signal would not stop the kernel, and would interrupt the thread's system call. */
	if (!kept && !(site & SITE_KERNEL))
		hold();
	bpf_ringbuf_submit(hit, 0);
}

/* Returns false if the call is passed over. */
static __always_inline int fire_slow(struct user_registers *registers, __u64 site, __u64 time,
				     struct timed_call *call, __u64 duration)
{
	/* The jump may be that of a switch statement in a loop. */
	if (site & SITE_MAY_LEAVE && duration < 2 * call->reported)
		return 1;
	if (!call->reported) {
		if (is_passed_over())
			return 0;
		__atomic_fetch_add(&state.slow_calls, 1, __ATOMIC_SEQ_CST);
	}
	call->reported = duration;
	fire(registers, site, time, call);
	return 1;
}

static int is_on_traced_cpu(__u64 site)
{
	__u32 cpu = bpf_get_smp_processor_id() % WATCH_CPUS_MAX;

	return !(site & SITE_KERNEL) || settings.cpus[cpu / 8] >> cpu % 8 & 1;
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

static __always_inline void time_call(struct user_registers *registers, __u64 site, __u64 limit)
{
	struct call_key key = { registers->sp, current_tid(), site & SITE_FUNCTION };
	__u64 now = bpf_ktime_get_ns();
	struct timed_call new = { now - state.time_held, registers->pc, 0, registers->lr,
				  !!(site & SITE_CONTINUES) };
	struct timed_call *call = find_call(&key, new.lr);
	int ends = site & (SITE_LEAVES | SITE_RETURNED);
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
	if ((ends || site & SITE_MAY_LEAVE) && duration > limit && is_on_traced_cpu(site))
		ends |= !fire_slow(registers, site, now, call, duration);
	if (ends)
		bpf_map_delete_elem(&calls, &key);
}

/* Linux has one type of program for uprobes and kprobes. */
SEC("uprobe")
int on_probe(struct user_registers *registers)
{
	__u64 site = bpf_get_attach_cookie(registers);
	__u32 function = site % WATCH_FUNCTIONS_MAX;

	if (state.fired || !is_traced())
		return 0;
	if (settings.limits[function])
		time_call(registers, site, settings.limits[function]);
	else if (is_on_traced_cpu(site) && !is_passed_over())
		fire(registers, site, bpf_ktime_get_ns(),
		     &(struct timed_call){ .entry = registers->pc });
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
	if ((settings.crashes == WATCH_ANY_CRASH && is_passed_over()) || !is_first_trigger())
		return 0;
	hit = begin_hit(bpf_ktime_get_ns());
	if (!hit)
		return 0;
	hit->depth = add_frames(context, hit, 0, WATCH_CHAIN_MAX, BPF_F_USER_STACK);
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
		add_descendant(child);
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
	remove_descendant(task);
	return 0;
}

char bpf_license[] SEC("license") = "Dual MIT/GPL";
