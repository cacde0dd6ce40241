/* SPDX-License-Identifier: MIT */
/* Describes what triggered a flight recording. It is available as soon as the input is open. */
#ifndef INPUT_TRIGGER_H
#define INPUT_TRIGGER_H

#include "base/vec.h"
#include "image/image.h"

enum trigger_kind {
	TRIGGER_NONE, /* this is no flight recording */
	TRIGGER_CRASH,
	TRIGGER_EXIT,
	TRIGGER_SIGNAL,
	TRIGGER_ENTRY,
	TRIGGER_DURATION,
	TRIGGER_OTHER, /* a kind that a newer tracetool wrote */
};

struct trigger {
	enum trigger_kind kind;
	u64 time;
	s32 pid, tid; /* NO_TID where it is not known */
	s32 signal;   /* the crash's, or the one that the tool got; as AArch64 Linux numbers them */
	bool has_fault_address;
	u64 fault_address;
	u64 duration, limit;
	bool unfinished; /* the slow call had not returned, so @duration is a minimum */
	u64 function;	 /* an address in the watched function; after a tail call the PC is not */
	bool runs_on;	 /* the thread was left running, so it may hit the probe again */
	u64 kept, overwritten; /* bytes of trace */
	/* The thread's PC, and then the return addresses that its frame pointers led to. */
	VEC(u64) chain;
};

/* An instruction that a uprobe's breakpoint covered, in every process that mapped it. */
struct probe_site {
	const struct image *image;
	u64 offset;
};

typedef VEC(struct probe_site) probe_sites;

#endif
