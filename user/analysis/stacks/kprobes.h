/* SPDX-License-Identifier: MIT */
/*
 * Follows a stack through a kprobe. Its breakpoint takes an exception, and the kernel then does one
 * of two things. It runs the displaced instruction in a slot that ends with a second breakpoint.
 * Or it simulates the instruction, and returns from the exception to wherever that leads.
 */
#ifndef ANALYSIS_STACKS_KPROBES_H
#define ANALYSIS_STACKS_KPROBES_H

#include "analysis/stacks/frames.h"

/* Follows the return from an exception. Returns false unless a kprobe explains the address. */
bool kprobe_resume(const struct move *move);

#endif
