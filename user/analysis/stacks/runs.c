// SPDX-License-Identifier: MIT
#include "analysis/stacks/runs.h"

#include "analysis/stacks/steps.h"
#include "analysis/stacks/switches.h"

void progress_set_point(struct progress *progress, const struct time_point *point)
{
	progress->point = point;
	progress->start = point[0].instructions;
	progress->end = point[1].instructions;
	progress->ticks = point[0].time;
	progress->span = (double)(point[1].time - point[0].time);
	progress->steps = (double)(progress->end - progress->start);
	/* A damaged timestamp must not overflow the fast conversion. */
	if (point[1].time - point[0].time >= BIT(62))
		progress->end = 0;
}

u64 progress_pass_points(struct progress *progress, s64 instructions)
{
	const struct time_point *point = progress->point;

	if (!point)
		return progress->ticks;
	while (instructions > point[1].instructions)
		point++;
	progress_set_point(progress, point);
	return time_between(point, point + 1, instructions);
}

static inline void spend(struct stacks *stacks, struct stack_thread *thread, struct frame *top,
			 u64 instructions, u64 end)
{
	top->resume = end;
	thread->instructions += instructions;
	if (unlikely(frame_is_muted(thread, top)))
		frame_note_unselected(stacks, thread, instructions);
	else
		(flat_top_of(stacks, &thread->frames) ?: top->node)->self += instructions;
	if (!stacks->timed)
		thread->now += instructions;
}

/*
 * Accounts for a block that crosses function boundaries. Returns the instructions in its last part.
 */
static u64 spend_parts(struct move *move, const struct block *block)
{
	struct stack_thread *thread = move->thread;
	u64 left = block->instructions;

	for (struct frame *top; (top = vec_last(&thread->frames))->high < block_end(block);) {
		const struct mapping *mapping = code_mapping(block->code, move->address, NULL);
		size_t size;
		const u8 *code = mapping ? mapping_code(mapping, move->address, &size) : NULL;
		u64 part;

		if (!code || top->high <= move->address)
			break;
		part = insn_count(code_isa(block->code, block->pc), code,
				  min(size, top->high - move->address));
		spend(move->stacks, thread, top, min(part, left), top->high);
		left -= min(part, left);
		move->address = top->high;
		thread->step = STEP_ON;
		step_follow(move);
	}
	return left;
}

/* Accounts for @block, and returns the step that leaves it. */
static __always_inline enum step take_block(struct stacks *stacks, struct stack_thread *thread,
					    const struct block *block, bool taken)
{
	struct move move = { stacks, thread, block->code, block_start(block) };
	struct frame *top = vec_last(&thread->frames);
	u64 end = block_end(block), left = block->instructions;

	if (thread->step != STEP_ON || move.address < top->low || end > top->high) {
		step_follow(&move);
		if (unlikely(end > vec_last(&thread->frames)->high))
			left = spend_parts(&move, block);
		top = vec_last(&thread->frames);
	}
	spend(stacks, thread, top, left, end);
	if (unlikely(block->sp_effect))
		switch_note_block(top, block);
	return step_of(block, taken);
}

/* Most blocks stay in their function and need no time, so the inner loop only sums them. */
void run_follow(struct progress *progress, struct block_run run)
{
	struct stacks *stacks = progress->stacks;
	struct stack_thread *thread = progress->thread;
	const struct block *block = run.block;
	u64 atoms = run.atoms;

	for (;; block = block->next[atoms & 1], atoms >>= 1) {
		enum step step = take_block(stacks, thread, block, atoms & 1);
		struct frame *top = vec_last(&thread->frames);
		u64 sum = 0;

		while (--run.count &&
		       (step == STEP_ON || (step == STEP_JUMP && top->function->symbol))) {
			const struct block *next = block->next[atoms & 1];

			if (block_start(next) < top->low || block_end(next) > top->high ||
			    next->sp_effect)
				break;
			block = next;
			atoms >>= 1;
			sum += block->instructions;
			step = step_of(block, atoms & 1);
		}
		spend(stacks, thread, top, sum, block_end(block));
		thread->step = step;
		if (stacks->timed)
			progress_pass_time(progress, thread->instructions - progress->first);
		if (!run.count)
			break;
	}
	thread->next =
		(atoms & block->indirect) ? NO_ADDRESS : block_successor(block, atoms & 1) & ~THUMB;
}
