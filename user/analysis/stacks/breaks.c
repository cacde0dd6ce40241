// SPDX-License-Identifier: MIT
#include "analysis/stacks/breaks.h"

/* Whether untraced code, entered by a call or an exception, may have come back or called back. */
static bool is_from_callee(const struct move *move)
{
	return (move->thread->step == STEP_CALL || move->thread->step == STEP_EXCEPTION) &&
	       (move->address == move_top(move)->resume || !place_is_inside(move_place(move)));
}

bool break_enter(const struct move *move, enum function_role role)
{
	const frames_t *frames = &move->thread->frames;

	if (!address_is_kernel(move->address) || !frames->count || is_from_callee(move))
		return false;
	for (size_t count = frames->count; count; count--) {
		const struct frame *frame = &frames->at[count - 1];

		if (!address_is_kernel(frame->low) || frame->entry == ENTRY_EXCEPTION)
			break;
		if (frame->function->role == role) {
			frames_abandon(move, count);
			return true;
		}
	}
	return false;
}

/* The callers on the way are not known until they are returned to, so each replaces the last. */
void break_leave(const struct move *move)
{
	struct place *place = move_place(move);

	if (place->function != move_top(move)->function)
		frames_push(move, place, ENTRY_UNSEEN);
	move_top(move)->resume = move->address;
}

bool break_is_open(const frames_t *frames, size_t index)
{
	const struct frame *frame = &frames->at[index];

	return index && frame->entry == ENTRY_UNSEEN &&
	       (frame[-1].function->role == ROLE_SWAP || frame[-1].function->role == ROLE_SCHEDULE);
}

/* Ends the innermost chain of tail calls, whose caller was not traced. */
static void end_chain(const struct move *move, size_t base)
{
	if (base) {
		frames_unwind(move, base);
		return;
	}
	frames_graft(move, NULL, frames_leave_outermost(move));
	move->thread->level++;
}

void break_leave_filter(const struct move *move)
{
	struct stack_thread *thread = move->thread;
	enum step step = thread->step;
	size_t base;

	if (!thread->frames.count || move_top(move)->sp || thread->resumption)
		return;
	/* The trace has stopped for another reason. */
	if (step == STEP_JUMP &&
	    thread->next - move_top(move)->low < move_top(move)->high - move_top(move)->low)
		return;
	base = frames_chain_base(&thread->frames, thread->frames.count);
	if (step == STEP_JUMP || step == STEP_INDIRECT_JUMP)
		frames_untime(&thread->frames, base, UNTIMED_JUMP);
	else if (step != STEP_CALL && step != STEP_RETURN)
		return;
	if (step != STEP_CALL)
		end_chain(move, base);
	/* What is left of the stack has called untraced code, which may call traced code in turn.
	 */
	thread->step = STEP_CALL;
	thread->next = NO_ADDRESS;
}
