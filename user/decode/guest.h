/* SPDX-License-Identifier: MIT */
/* Filters out the trace of virtual machines, because the decoder has only the host's code. */
#ifndef DECODE_GUEST_H
#define DECODE_GUEST_H

#include "decode/flow/flow.h"

struct guest {
	bool possible;
	bool watching; /* atoms must go through guest_skips(), and not the fast path */
	bool inside;
	bool resumed; /* the host kernel may have run since the last instructions */
	bool has_vcpu;
	s32 tid, vcpu;	 /* the running thread, and the last one that ran a guest */
	u64 address;	 /* the last address in the trace */
	u64 host_return; /* the return address of the last exception from host user space */
};

void guest_init(struct guest *guest, const struct source *source);
/* Returns true if @packet belongs to a guest. Apply the packet's context to @flow first. */
bool guest_skips(struct guest *guest, struct flow *flow, const struct packet *packet);

#endif
