// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Reports mremap() and remote writes (see rewrites.h). It reads no field of the kernel's own
 * structures, and so needs no BTF.
 */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#include "capture/sideband/rewrites_shared.h"

#define MREMAP_FIXED 2
#define MOVES_MAX 1024

/* The start of AArch64's struct pt_regs. */
struct argument_registers {
	__u64 x[6];
};

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1048576);
} rewrites SEC(".maps");

struct mremap_call {
	__u64 from, old_size, size, fixed;
};

/* By thread, the calls of mremap() whose new address is not known yet. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, MOVES_MAX);
	__type(key, __u64);
	__type(value, struct mremap_call);
} moves SEC(".maps");

volatile __u32 lost;
/* The module ends the segment during the call, so a report from before that would spoil it. */
volatile __u32 reports_late;

/* The tool reads the ring before it writes each segment, so it needs no wake-up. */
static __always_inline void report(__s32 pid, __u64 start, __u64 size, int was_unmapped)
{
	struct rewrite rewrite = { bpf_ktime_get_ns(), start, start + size, pid, was_unmapped };

	if (bpf_ringbuf_output(&rewrites, &rewrite, sizeof(rewrite), BPF_RB_NO_WAKEUP))
		lost = 1;
}

/* mremap(old address, old size, new size, flags, new address) */
SEC("kprobe/__arm64_sys_mremap")
int on_mremap(struct argument_registers *kernel)
{
	__u64 thread = bpf_get_current_pid_tgid();
	struct argument_registers user;

	if (bpf_probe_read_kernel(&user, sizeof(user), (void *)kernel->x[0]))
		return 0;
	if (user.x[3] & MREMAP_FIXED && !reports_late)
		report(thread >> 32, user.x[4], user.x[2], 0);
	else
		bpf_map_update_elem(&moves, &thread,
				    &(struct mremap_call){ user.x[0], user.x[1], user.x[2],
							   user.x[3] & MREMAP_FIXED },
				    BPF_ANY);
	return 0;
}

/* perf does not report munmap(), so the new pages may be where we still expect a library. */
SEC("kretprobe/__arm64_sys_mremap")
int after_mremap(struct argument_registers *kernel)
{
	__u64 thread = bpf_get_current_pid_tgid(), to = kernel->x[0];
	struct mremap_call *move = bpf_map_lookup_elem(&moves, &thread);

	if (!move)
		return 0;
	if ((__s64)to > 0 && to != move->from)
		report(thread >> 32, to, move->size, !move->fixed);
	else if ((__s64)to > 0 && move->size > move->old_size)
		report(thread >> 32, to + move->old_size, move->size - move->old_size, 1);
	bpf_map_delete_elem(&moves, &thread);
	return 0;
}

/* copy_to_user_page(vma, page, user address, to, from, size), for any process's memory. */
SEC("kprobe/copy_to_user_page")
int on_remote_write(struct argument_registers *kernel)
{
	report(-1, kernel->x[2], kernel->x[5], 0);
	return 0;
}

char bpf_license[] SEC("license") = "Dual MIT/GPL";
