/* SPDX-License-Identifier: MIT */
/* Keeps a virtual machine's trace from the flow machine, which has only the host's code. */
#ifndef DECODE_GUEST_H
#define DECODE_GUEST_H

#include "decode/flow/flow.h"
#include "input/guest.h"

struct guest {
	bool possible;
	bool watching; /* the next atoms must come to guest_skips(), and not take the fast path */
	bool inside;
	bool resumed; /* from the host's kernel, since instructions last ran */
	bool has_vcpu;
	s32 tid, vcpu;	 /* the running thread, and the last one that ran a guest */
	u64 address;	 /* the last one given while inside */
	u64 host_return; /* of the last exception from the host's user space */
};

void guest_init(struct guest *guest, const struct source *source);
/* True if @packet is a guest's. @flow has had its context. */
bool guest_skips(struct guest *guest, struct flow *flow, const struct packet *packet);

void guest_search_run(struct guest_search *search);

#endif
