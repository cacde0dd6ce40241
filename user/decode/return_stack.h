/* SPDX-License-Identifier: MIT */
/*
 * The decoder's copy of the trace unit's return stack. The unit omits an indirect branch's target
 * when it is the top entry. Its own stack has at most 15, and forgets the oldest first.
 */
#ifndef DECODE_RETURN_STACK_H
#define DECODE_RETURN_STACK_H

#include "base/types.h"

#define RETURN_STACK_DEPTH 16

struct return_stack {
	u64 entries[RETURN_STACK_DEPTH + 1]; /* the last takes what is not pushed */
	unsigned int top, depth;
};

/* Without a branch, since whether the next atom is a call is hard to predict. */
static inline void return_stack_push_if(struct return_stack *stack, bool push, u64 pc)
{
	stack->entries[push ? stack->top % RETURN_STACK_DEPTH : RETURN_STACK_DEPTH] = pc;
	stack->top += push;
	stack->depth += push & (stack->depth < RETURN_STACK_DEPTH);
}

static inline bool return_stack_pop(struct return_stack *stack, u64 *pc)
{
	if (!stack->depth)
		return false;
	stack->depth--;
	*pc = stack->entries[--stack->top % RETURN_STACK_DEPTH];
	return true;
}

static inline void return_stack_clear(struct return_stack *stack)
{
	stack->depth = 0;
}

#endif
