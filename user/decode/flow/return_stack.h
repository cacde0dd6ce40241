/* SPDX-License-Identifier: MIT */
/*
 * The decoder's copy of the trace unit's return stack. The unit omits an indirect branch's target
 * if it matches the top entry. The unit's stack has at most 15 entries, and drops the oldest first.
 */
#ifndef DECODE_FLOW_RETURN_STACK_H
#define DECODE_FLOW_RETURN_STACK_H

#include "base/types.h"

#define RETURN_STACK_DEPTH 16
/* The ring is larger than the stack, so entries above the top can be written unconditionally. */
#define RETURN_STACK_RING 32

struct return_stack {
	u64 entries[RETURN_STACK_RING];
	u64 top, depth;
	u64 lowest, highest; /* the extremes of @top at any pop since return_stack_watch() */
};

/* This is branch-free, because it is hard to predict whether the next atom is a call. */
static inline void return_stack_push_if(struct return_stack *stack, bool push, u64 pc)
{
	stack->entries[stack->top % RETURN_STACK_RING] = pc;
	stack->top += push;
	stack->depth = min(stack->depth + push, RETURN_STACK_DEPTH);
}

/* @age is 0 for the top entry. */
static inline u64 return_stack_peek(const struct return_stack *stack, unsigned int age)
{
	return stack->entries[(stack->top - 1 - age) % RETURN_STACK_RING];
}

static inline bool return_stack_pop(struct return_stack *stack, u64 *pc)
{
	if (!stack->depth)
		return false;
	*pc = return_stack_peek(stack, 0);
	stack->highest = max(stack->highest, stack->top);
	stack->depth--;
	stack->top--;
	stack->lowest = min(stack->lowest, stack->top);
	return true;
}

static inline void return_stack_clear(struct return_stack *stack)
{
	stack->depth = 0;
}

#define EFFECT_POPS 3
#define EFFECT_PUSHES 4

/* The net effect of some atoms on the stack, recorded so that it can be replayed in one step. */
struct stack_effect {
	u64 popped[EFFECT_POPS];   /* the top first */
	u64 pushed[EFFECT_PUSHES]; /* the top last */
	u8 pops, pushes;
	u8 rise; /* the greatest height above the starting position */
};

/* Starts to record @effect. Call it before following the atoms. Returns the stack's position. */
u64 return_stack_watch(struct return_stack *stack, struct stack_effect *effect);
/* Completes @effect after the atoms. Returns false if the effect is too large to record. */
bool return_stack_effect(const struct return_stack *stack, u64 start, struct stack_effect *effect);
/* Resets @stack to hold just the entries that @effect pops. */
void return_stack_prime(struct return_stack *stack, const struct stack_effect *effect);

/* Replays @effect. Returns false, and changes nothing, if it would now pop different entries. */
static inline bool return_stack_redo(struct return_stack *stack, const struct stack_effect *effect)
{
	u64 kept = min(stack->depth + effect->rise, RETURN_STACK_DEPTH) - effect->rise;
	u64 base = stack->top - effect->pops, differs = kept < effect->pops;

#pragma GCC unroll 8
	for (unsigned int i = 0; i < EFFECT_POPS; i++)
		differs |= (return_stack_peek(stack, i) ^ effect->popped[i]) &
			   -(u64)(i < effect->pops);
	if (unlikely(differs))
		return false;
#pragma GCC unroll 8
	for (unsigned int i = 0; i < EFFECT_PUSHES; i++)
		stack->entries[(base + i) % RETURN_STACK_RING] = effect->pushed[i];
	stack->top = base + effect->pushes;
	stack->depth = kept - effect->pops + effect->pushes;
	return true;
}

#endif
