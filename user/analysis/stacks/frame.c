// SPDX-License-Identifier: MIT
#include "analysis/stacks/frame.h"

struct call_node *frame_find_callee(struct call_tree *tree, struct call_node *parent,
				    struct stack_function *function, u32 site)
{
	struct call_node *node = call_tree_find(tree, parent, function, site);

	if (node)
		return node;
	call_tree_make_room(tree);
	return call_tree_add(tree, parent, function, site);
}

void frame_note_slowest(const struct move *move, const struct frame *frame,
			const struct frame *caller, u64 end)
{
	const struct stack_thread *thread = move->thread;
	u64 start = frame->resumed ? frame->begun_at : frame->start;

	frame->function->slowest_number = frame->number;
	frame->function->slowest_begun_on = frame->resumed ? frame->begun_on : thread->index;
	frame->function->slowest = (struct slowest_call){ thread, end - frame->start + 1, start,
							  end, caller ? caller->function : NULL };
}

void frame_tell_resumed(struct stacks *stacks, const struct frame *frame, u64 end)
{
	if (frame->counted && !frame->cut)
		stacks_tell(stacks, take_resumed, frame, end - frame->start);
}

void frame_note_unselected(struct stacks *stacks, struct stack_thread *thread, u64 instructions)
{
	thread->unselected += instructions;
	if (!thread->excluded && instructions)
		within_skip(&stacks->within, thread, instructions);
}
