/* SPDX-License-Identifier: MIT */
/*
 * Finds the instructions to probe in a function of the kernel. A kretprobe would hide the return
 * address, and misses calls when a few threads sleep in the function at once. So each return gets
 * an ordinary kprobe. On arm64 the kernel is compiled without tail calls.
 */
#ifndef CAPTURE_RECORDER_KERNEL_SITES_H
#define CAPTURE_RECORDER_KERNEL_SITES_H

#include "capture/recorder/sites.h"

/* As sites_find(), with addresses in place of offsets. */
int kernel_sites_find(site_list *sites, u64 start, u64 end, bool timed, struct error *err);
/* Replaces @err with the reason why the function at @address cannot be probed. Returns -1. */
int kernel_sites_explain(u64 address, struct error *err);

#endif
