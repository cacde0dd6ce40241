/* SPDX-License-Identifier: MIT */
/*
 * The plain machine: it follows one source's committed elements through the code, and defines
 * what they mean. The segment cache only remembers what this did.
 */
#ifndef DECODE_FLOW_FLOW_H
#define DECODE_FLOW_FLOW_H

#include "decode/engine.h"
#include "decode/etm4/packet.h"
#include "decode/flow/return_stack.h"

enum position {
	AWAITING_START,	   /* no address yet */
	BETWEEN_CODE,	   /* as after a reset: an exception may come before the next address */
	AWAITING_TARGET,   /* of the indirect branch at @pc */
	DENIED_TARGET,	   /* the same, but the trace has gone on without one */
	LOST,		   /* until the next address; the gap has been logged */
	AT_RETURN_ADDRESS, /* of an exception, whose handler's address may follow */
	AT_GIVEN,	   /* the trace said so */
	AT_WALKED,	   /* the code said so */
};

struct flow {
	u64 pc; /* with THUMB */
	enum position position;
	bool suspect; /* the code has contradicted the trace since the last address */
	bool running; /* since the last stop */
	u64 gaps;

	const struct source *source;
	bool has_context;
	struct context context;
	bool has_return_stack;
	struct return_stack stack;

	/* These last for one job. */
	struct workspace *work;
	const struct code *code;
};

void flow_init(struct flow *flow, const struct source *source);
/* Begins a job. */
void flow_enter(struct flow *flow, struct workspace *work);

/* Whether the next atom would be followed from @pc, and be believed. */
static inline bool flow_is_sure(const struct flow *flow)
{
	return flow->position >= AT_GIVEN && flow->has_context && !flow->suspect;
}

/* The one that is running, or NO_TID. */
s32 flow_thread(const struct flow *flow);

void flow_context(struct flow *flow, const struct context *context);
void flow_address(struct flow *flow, u64 pc);
/* No address has come for an indirect branch, so the return stack should have it. */
void flow_pop_target(struct flow *flow);
/* From 1 to 64 atoms, the oldest in bit 0. */
void flow_atoms(struct flow *flow, u64 atoms, unsigned int count);
/* The branch at @address was taken, and none before it. */
void flow_source_address(struct flow *flow, u64 address);
/* @count instructions, or an unknown number if that is zero, led to @pc. */
void flow_q(struct flow *flow, u32 count, u64 pc);
/* The instructions up to @return_pc ran first, unless that is NO_ADDRESS. */
void flow_exception(struct flow *flow, enum exception_class class, u32 type, u64 return_pc);
void flow_exception_return(struct flow *flow);
/* Another decoder has followed the code from @pc up to @end. */
void flow_range(struct flow *flow, u64 pc, u64 end, bool taken);

void flow_stop(struct flow *flow);
void flow_trace_on(struct flow *flow);
/* Logs that @bytes of trace were of no use, and waits for an address. */
void flow_lose(struct flow *flow, enum gap_reason reason, u64 bytes);
/* The same, for want of the code at @pc. */
void flow_lack_code(struct flow *flow, u64 pc);

#endif
