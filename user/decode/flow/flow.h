/* SPDX-License-Identifier: MIT */
/*
 * The flow decoder follows one source's committed elements through the code. It defines what the
 * elements mean. The fast path in etm4/memo.h only caches its results.
 */
#ifndef DECODE_FLOW_FLOW_H
#define DECODE_FLOW_FLOW_H

#include "decode/engine.h"
#include "decode/flow/return_stack.h"
#include "protocol/etm4/packet.h"

enum position {
	AWAITING_START,	   /* no address yet */
	BETWEEN_CODE,	   /* as after a reset: an exception may come before the next address */
	AWAITING_TARGET,   /* the indirect branch at @pc needs a target */
	MISSING_TARGET,	   /* the trace continued without giving that target */
	LOST,		   /* the gap has been logged; waiting for the next address */
	AT_RETURN_ADDRESS, /* @pc is an exception's return address; the handler's may follow */
	AT_TRACED_PC,	   /* @pc came from the trace */
	AT_INFERRED_PC,	   /* @pc came from following the code */
};

struct flow {
	u64 pc; /* bit 0 is THUMB */
	enum position position;
	bool suspect; /* the code has contradicted the trace since the last address */
	bool running; /* trace has started and not yet stopped */
	u64 gaps;

	const struct source *source;
	bool has_context;
	struct context context;
	bool has_return_stack;
	struct return_stack stack;

	/* These are valid for one job. */
	struct workspace *work;
	const struct code *code;
};

void flow_init(struct flow *flow, const struct source *source);
/* Begins a job. */
void flow_enter(struct flow *flow, struct workspace *work);

/* Returns true if the next atom would be followed from @pc, and would not be suspect. */
static inline bool flow_is_reliable(const struct flow *flow)
{
	return flow->position >= AT_TRACED_PC && flow->has_context && !flow->suspect;
}

/* Returns the ID of the running thread, or NO_TID. */
s32 flow_thread(const struct flow *flow);

void flow_context(struct flow *flow, const struct context *context);
void flow_address(struct flow *flow, u64 pc);
/* Takes an indirect branch's target from the return stack, because the trace gave no address. */
void flow_pop_target(struct flow *flow);
/* Follows up to 64 atoms. The oldest is in bit 0. */
void flow_atoms(struct flow *flow, u64 atoms, unsigned int count);
/* Handles a Source Address element: the branch at @address was taken, and none before it was. */
void flow_source_address(struct flow *flow, u64 address);
/* Handles a Q element: @count instructions, or an unknown number if that is zero, led to @pc. */
void flow_q(struct flow *flow, u32 count, u64 pc);
/* Logs the instructions up to @return_pc, unless that is NO_ADDRESS, and then the exception. */
void flow_exception(struct flow *flow, enum exception_class class, u32 type, u64 return_pc);
void flow_exception_return(struct flow *flow);
/* Logs a range from @pc up to @end, which another decoder has already followed. */
void flow_range(struct flow *flow, u64 pc, u64 end, bool taken);

void flow_stop(struct flow *flow);
void flow_trace_on(struct flow *flow);
/* Logs a gap for @bytes of unusable trace, and waits for an address. */
void flow_lose(struct flow *flow, enum gap_reason reason, u64 bytes);
/* Logs a gap because the code at @pc is missing, and waits for an address. */
void flow_missing_code(struct flow *flow, u64 pc);

#endif
