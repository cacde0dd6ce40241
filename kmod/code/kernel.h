/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reports changes to the kernel's own code. Whatever writes code has to flush the caches for it: a
 * static key, ftrace, a kprobe, the BPF compiler or the module loader. So one probe sees them all.
 */
#ifndef TT_CODE_KERNEL_H
#define TT_CODE_KERNEL_H

#include "error.h"
#include "ring.h"

struct tt_kernel_code;

/* Returns an ERR_PTR() on failure. The other functions do nothing for NULL. */
struct tt_kernel_code *tt_kernel_code_start(struct tt_error *err);
void tt_kernel_code_stop(struct tt_kernel_code *code);
/* Call it after tt_kernel_code_stop(). */
void tt_kernel_code_destroy(struct tt_kernel_code *code);
/* Whether any change is waiting to be drained. */
bool tt_kernel_code_has_changed(struct tt_kernel_code *code);
/* Moves the changes so far to the ring. Returns false if that is full. */
bool tt_kernel_code_drain(struct tt_kernel_code *code, struct tt_ring *ring);

#endif
