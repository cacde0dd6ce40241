/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the pages of the current process that hold code which is in no file, and reports them. */
#ifndef TT_CODE_SCAN_H
#define TT_CODE_SCAN_H

#include <linux/mm.h>

#include "copies.h"

enum tt_scan_cause {
	TT_SCAN_FLUSHED,   /* the program has flushed the instruction cache for these addresses */
	TT_SCAN_MAPPED,	   /* they have been made executable, or the process is new to us */
	TT_SCAN_REWRITTEN, /* the kernel has written to them */
	TT_SCAN_MOVED,	   /* it has moved other pages there */
};

struct tt_scan {
	enum tt_scan_cause cause;
	unsigned long start, end;
	bool sees_flushes; /* otherwise the contents of writable code cannot be known */
	bool contended;	   /* as in struct tt_code_batch */
};

/* Whether the code in a mapping with these flags can change with no system call. */
static inline bool tt_code_is_writable(vm_flags_t flags)
{
	return (flags & VM_EXEC) && (flags & (VM_WRITE | VM_MAYSHARE));
}

/* These may sleep. */
bool tt_scan_finds_writable_code(void);
void tt_scan_run(const struct tt_scan *scan, struct tt_code_copies *copies);

#endif
