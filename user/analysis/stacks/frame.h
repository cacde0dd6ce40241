/* SPDX-License-Identifier: MIT */
/* What the start and the end of one call add to the call tree, the durations and the listeners. */
#ifndef ANALYSIS_STACKS_FRAME_H
#define ANALYSIS_STACKS_FRAME_H

#include "analysis/stacks/stacks.h"

/* A thread and the address that it has reached. */
struct move {
	struct stacks *stacks;
	struct stack_thread *thread;
	const struct code *code;
	u64 address;
};

/* The part of a new frame that depends only on the address at which it is entered. */
struct entrance {
	u64 address, low, high, bias;
	struct stack_function *function;
};

/* Returns the time at which a call begins or ends. */
static inline u64 move_next_time(const struct move *move)
{
	return move->thread->now += move->stacks->distinct;
}

static inline u32 frame_site(const struct calls *calls, const struct frame *caller)
{
	return calls->by_site ? caller->resume - caller->bias : 0;
}

/* These are the slow parts of the functions below. */
struct call_node *frame_find_callee(struct call_tree *tree, struct call_node *parent,
				    struct stack_function *function, u32 site);
void frame_note_slowest(const struct move *move, const struct frame *frame,
			const struct frame *caller, u64 end);

/* Returns the parent for @caller's callees. A flat tree needs it only for those with no symbol. */
static inline struct call_node *frame_parent_node(const struct call_tree *tree,
						  const struct frame *caller, bool flat)
{
	while (flat && caller->function->symbol && caller->node->parent != &tree->open)
		caller--;
	return caller->node;
}

/* Nodes are reused and never freed, so a stale @guess does no harm. */
static inline struct call_node *frame_guess_callee(struct call_tree *tree, u32 *guess,
						   struct call_node *parent,
						   struct stack_function *function, u32 site)
{
	struct call_node *node = call_tree_node(tree, *guess);

	if (unlikely(!call_node_is(node, parent, function, site))) {
		node = frame_find_callee(tree, parent, function, site);
		*guess = node->number;
	}
	return node;
}

/*
 * Returns the node for a call from @caller, and may drop any node that is not held. Here and below,
 * @flat_top is the node of the stack's outermost frame if the tree is flat, and otherwise NULL.
 */
static __always_inline struct call_node *frame_callee(struct calls *calls, struct frame *caller,
						      struct stack_function *function,
						      struct call_node *flat_top)
{
	struct call_tree *tree = &calls->tree;
	struct call_node *node;

	if (flat_top && likely(function->symbol))
		return frame_guess_callee(tree, &function->node, flat_top, function, 0);
	node = frame_guess_callee(tree, caller->guess, frame_parent_node(tree, caller, flat_top),
				  function, frame_site(calls, caller));
	caller->guess = &node->next;
	__builtin_prefetch(call_tree_node(tree, node->first));
	__builtin_prefetch(call_tree_node(tree, node->next));
	return node;
}

/* In a flat tree the top's cost serves as a clock, which the other nodes read. */
static inline void node_hold(struct call_node *node, const struct call_node *flat_top)
{
	if (flat_top && likely(node != flat_top))
		node->self -= flat_top->self & -(u64)!node->frames++;
	else
		node->held = true;
}

static inline void node_release(struct call_node *node, const struct call_node *flat_top)
{
	if (flat_top && likely(node != flat_top))
		node->self += flat_top->self & -(u64)(--node->frames == 0);
	else
		node->held = false; /* NOLINT(clang-analyzer-core.NullDereference) */
}

static inline struct call_node *flat_top_of(const struct stacks *stacks, const frames_t *frames)
{
	return stacks->calls.tree.flat ? frames->at->node : NULL;
}

/* A call that begins outside the selection is @muted: it is not counted, and has no duration. */
static __always_inline void frame_init(struct frame *frame, const struct entrance *entrance,
				       struct call_node *node, enum frame_entry entry, u64 start,
				       bool counted, bool transient, bool muted,
				       const struct call_node *flat_top)
{
	node_hold(node, flat_top);
	if (!flat_top && !muted)
		node->calls += counted;
	/* If a member is left out, GCC first clears the frame with `rep stos`, which is slow. */
	*frame = (struct frame){ .low = entrance->low,
				 .high = entrance->high,
				 .node = node,
				 .guess = &node->first,
				 .resume = entrance->address,
				 .function = entrance->function,
				 .bias = entrance->bias,
				 .start = start,
				 .setjmp_return = NO_ADDRESS,
				 .entry = entry,
				 .cut = entry == ENTRY_UNSEEN || muted,
				 .counted = counted,
				 .announced = entry != ENTRY_UNSEEN && !muted,
				 .transient = transient,
				 .continued = muted,
				 .sp = FRAME_SP_OWN,
				 .over = false,
				 .resumed = false,
				 .first = false,
				 .intact = false,
				 .outside = false,
				 .begun_on = 0,
				 .number = 0,
				 .begun_at = 0,
				 .note = 0 };
}

static inline bool frame_is_muted(const struct stack_thread *thread, const struct frame *frame)
{
	return frame->outside | thread->excluded;
}

/* Notes that the thread's last @instructions ran in a muted frame. */
void frame_note_unselected(struct stacks *stacks, struct stack_thread *thread, u64 instructions);

/*
 * Records the duration of a call that ended at @end, unless it is cut. Returns whether it is the
 * slowest so far. @caller may be NULL.
 */
static __always_inline bool frame_time(const struct move *move, const struct frame *frame,
				       const struct frame *caller, u64 end)
{
	bool slowest;

	if (frame->cut || !frame->counted || move->stacks->no_durations)
		return false;
	slowest = end - frame->start >= frame->function->slowest.bound;
	if (unlikely(slowest))
		frame_note_slowest(move, frame, caller, end);
	relay_add(&move->stacks->durations, struct new_duration, &frame->function->durations,
		  end - frame->start);
	return slowest;
}

/* Tells the listeners the duration of a resumed call that ended at @end, unless it is cut. */
void frame_tell_resumed(struct stacks *stacks, const struct frame *frame, u64 end);

static __always_inline void frame_end_slice(const struct move *move, const struct frame *frame,
					    bool ended, bool slowest)
{
	struct stack_thread *thread = move->thread;
	struct stacks *stacks = move->stacks;

	if (stacks->listeners.count && !frame_is_muted(thread, frame))
		relay_add(&stacks->slices, struct slice, thread, frame->function,
			  frame->resumed ? thread->resumed : frame->start, move_next_time(move),
			  thread->level, .cut = frame->cut | frame->resumed | !ended,
			  frame->announced, frame->counted & !frame->continued, slowest);
	thread->level--;
}

/* Ends the call of the thread's innermost @frame. */
static __always_inline void frame_end(const struct move *move, const struct frame *frame,
				      const struct frame *caller, const struct call_node *flat_top)
{
	frame_end_slice(move, frame, true, frame_time(move, frame, caller, move->thread->now));
	node_release(frame->node, flat_top);
}

#endif
