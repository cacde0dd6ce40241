// SPDX-License-Identifier: MIT
#include "decode/flow/return_stack.h"

/* With a larger rise, the atoms could overflow the stack on their own. */
#define RISE_MAX (RETURN_STACK_DEPTH - EFFECT_POPS)

u64 return_stack_watch(struct return_stack *stack, struct stack_effect *effect)
{
	for (unsigned int i = 0; i < EFFECT_POPS; i++)
		effect->popped[i] = return_stack_peek(stack, i);
	stack->lowest = stack->highest = stack->top;
	return stack->top;
}

bool return_stack_effect(const struct return_stack *stack, u64 start, struct stack_effect *effect)
{
	u64 pops = start - stack->lowest, pushes = stack->top - stack->lowest;
	u64 rise = max(stack->highest, stack->top) - start;

	for (unsigned int i = 0; i < EFFECT_PUSHES; i++)
		effect->pushed[i] = stack->entries[(stack->lowest + i) % RETURN_STACK_RING];
	effect->pops = pops;
	effect->pushes = pushes;
	effect->rise = rise;
	return pops <= EFFECT_POPS && pushes <= EFFECT_PUSHES && rise <= RISE_MAX;
}

void return_stack_prime(struct return_stack *stack, const struct stack_effect *effect)
{
	stack->top = stack->depth = stack->lowest = stack->highest = 0;
	for (unsigned int i = effect->pops; i--;)
		return_stack_push_if(stack, true, effect->popped[i]);
}
