/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Tells a BPF program whether the current task is the target's. It must report forks and exits. */
#ifndef CAPTURE_DESCENDANTS_BPF_H
#define CAPTURE_DESCENDANTS_BPF_H

#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#define DESCENDANTS_MAX 16384

/* Keyed by the task_struct's address, because reading a child's PID would need BTF. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, DESCENDANTS_MAX);
	__type(key, __u64);
	__type(value, __u32);
} descendants SEC(".maps");

static inline __u32 current_pid(void)
{
	return bpf_get_current_pid_tgid() >> 32;
}

static inline __u32 current_tid(void)
{
	return bpf_get_current_pid_tgid();
}

/* With no @root process, the target is everything but the @tool. */
static inline int is_target(__u32 root, __u32 tool)
{
	__u64 task = bpf_get_current_task();

	if (!root)
		return current_pid() != tool;
	return current_pid() == root || bpf_map_lookup_elem(&descendants, &task);
}

static inline void add_descendant(__u64 task)
{
	bpf_map_update_elem(&descendants, &task, &(__u32){ 0 }, BPF_ANY);
}

static inline void remove_descendant(__u64 task)
{
	bpf_map_delete_elem(&descendants, &task);
}

#endif
