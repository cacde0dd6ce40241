// SPDX-License-Identifier: MIT
#include "analysis/frames.h"

/* The time for a call to begin or end at. */
static u64 next_time(const struct move *move)
{
	return move->thread->now += move->stacks->distinct;
}

static u64 site_of(const struct move *move, const struct frame *caller)
{
	return move->stacks->calls.by_site ? caller->resume - caller->bias : 0;
}

static inline void add_frame(const struct move *move, const struct place *place,
			     struct call_node *node, enum frame_entry entry, u64 start)
{
	enum routine_role role = node->routine->role;

	node->held = true;
	vec_push(&move->thread->frames,
		 (struct frame){ .low = place->low,
				 .high = place->high,
				 .node = node,
				 .guess = &node->first,
				 .resume = move->address,
				 .routine = node->routine,
				 .bias = place->bias,
				 .start = start,
				 .landmark = NO_ADDRESS,
				 .entry = entry,
				 .cut = entry == ENTRY_UNSEEN,
				 .transient = role == ROLE_STUB || role == ROLE_PLT_HEAD });
}

/* Every node that is in use must be held. */
static struct call_tree *tree_with_room(const struct move *move)
{
	struct call_tree *tree = &move->stacks->calls.tree;

	if (unlikely(tree->count >= tree->limit))
		call_tree_prune(tree);
	return tree;
}

static void begin(const struct move *move, struct place *place, u64 start)
{
	struct routine *routine = place_routine(&move->stacks->calls.routines, place);

	add_frame(move, place, call_tree_open(tree_with_room(move), routine), ENTRY_UNSEEN, start);
}

/* Nodes are reused and never freed, so a stale guess does no harm. */
static struct call_node *callee_of(const struct move *move, struct frame *caller,
				   struct routine *routine)
{
	struct call_node *node = *caller->guess;
	u64 site = site_of(move, caller);

	if (!call_node_is(node, caller->node, routine, site))
		*caller->guess = node =
			call_tree_child(tree_with_room(move), caller->node, routine, site);
	caller->guess = &node->next;
	__builtin_prefetch(node->first);
	__builtin_prefetch(node->next);
	return node;
}

void frames_push(const struct move *move, struct place *place, enum frame_entry entry)
{
	struct stack_thread *thread = move->thread;
	struct call_node *node;

	if (unlikely(thread->frames.count == FRAMES_MAX)) {
		frames_set_aside(move);
		begin(move, place, next_time(move));
		return;
	}
	node = callee_of(move, vec_last(&thread->frames),
			 place_routine(&move->stacks->calls.routines, place));
	node->calls++;
	thread->level++;
	add_frame(move, place, node, entry, next_time(move));
	if (unlikely(move->stacks->take_entry))
		move->stacks->take_entry(move->stacks->context, thread);
}

static void time_call(const struct move *move, const struct frame *frame)
{
	struct routine *routine = frame->routine;
	u64 start = frame->start, end = move->thread->now;

	if (end - start > routine->durations.greatest || !routine->durations.count)
		routine->slowest = (struct slowest_call){ move->thread, start, frame[-1].routine };
	durations_add(&routine->durations, end - start);
}

static void end_slice(const struct move *move, const struct frame *frame)
{
	const struct stacks *stacks = move->stacks;
	struct stack_thread *thread = move->thread;

	if (stacks->take_slice)
		stacks->take_slice(stacks->context,
				   &(struct slice){ thread, frame->routine, frame->start,
						    next_time(move), thread->level, frame->cut });
	thread->level--;
}

void frames_unwind(const struct move *move, size_t count)
{
	frames_t *frames = &move->thread->frames;

	while (frames->count > count) {
		const struct frame *frame = &frames->at[--frames->count];

		if (!frame->cut)
			time_call(move, frame);
		end_slice(move, frame);
		frame->node->held = false;
	}
}

static void release(frames_t *frames, size_t count)
{
	while (frames->count > count)
		frames->at[--frames->count].node->held = false;
}

static void close_stack(const struct move *move, frames_t *frames)
{
	struct call_tree *tree = &move->stacks->calls.tree;
	struct call_node *root = frames->at->node;

	release(frames, 0);
	call_tree_graft(tree, &tree->root, root, 0);
	vec_free(frames);
}

/* A frame that left by a jump has no return address. */
static bool resumes_at(const frames_t *frames, size_t index, u64 address)
{
	const struct frame *frame = &frames->at[index];

	return frame->landmark == address ||
	       (frame->resume == address &&
		(index + 1 == frames->count || frame[1].entry != ENTRY_JUMP));
}

size_t frames_find(const frames_t *frames, size_t count, const struct place *place, bool by_routine)
{
	size_t innermost = 0;

	for (; count; count--) {
		const struct frame *frame = &frames->at[count - 1];

		if (frame->over)
			continue;
		if (resumes_at(frames, count - 1, place->address) &&
		    frame->routine->image == place->image)
			return count;
		if (!innermost && frame->routine == place->routine)
			innermost = count;
	}
	return by_routine && place_is_inside(place) ? innermost : 0;
}

/* The latest that fits, and in *@count how many of its frames do. */
static frames_t *find_aside(const struct move *move, bool by_routine, size_t *count)
{
	const struct place *place = move_place(move);

	for (size_t i = move->thread->aside.count; i--;) {
		frames_t *frames = &move->thread->aside.at[i];

		*count = frames_find(frames, frames->count, place, by_routine);
		if (*count)
			return frames;
	}
	return NULL;
}

bool frames_are_aside(const struct move *move)
{
	size_t count;

	return find_aside(move, false, &count);
}

static frames_t take_aside(struct stack_thread *thread, frames_t *which)
{
	frames_t frames = *which;

	memmove(which, which + 1, (vec_last(&thread->aside) - which) * sizeof(*which));
	thread->aside.count--;
	return frames;
}

/* The frames are taken to have been there since @start. */
static void resume_since(const struct move *move, u64 start)
{
	struct stack_thread *thread = move->thread;
	size_t count;
	frames_t *found = find_aside(move, false, &count) ?: find_aside(move, true, &count);

	if (!found) {
		begin(move, move_place(move), start);
		return;
	}
	vec_free(&thread->frames);
	thread->frames = take_aside(thread, found);
	release(&thread->frames, count);
	vec_last(&thread->frames)->resume = move->address;
	vec_for_each(frame, &thread->frames)
		frame->start = start;
}

void frames_resume(const struct move *move)
{
	resume_since(move, next_time(move));
}

void frames_find_caller(const struct move *move)
{
	frames_t *frames = &move->thread->frames;
	struct call_node *callee = frames->at->node;
	u64 start = frames->at->start;

	frames_unwind(move, 0);
	callee->held = true;
	resume_since(move, start);
	callee->held = false;
	call_tree_graft(&move->stacks->calls.tree, vec_last(frames)->node, callee,
			site_of(move, vec_last(frames)));
}

/* The shallowest says least about what follows. */
static void forget_one(const struct move *move)
{
	struct stack_thread *thread = move->thread;
	frames_t *shallowest = thread->aside.at, frames;

	vec_for_each(other, &thread->aside)
		if (other->count < shallowest->count)
			shallowest = other;
	frames = take_aside(thread, shallowest);
	close_stack(move, &frames);
}

void frames_set_aside(const struct move *move)
{
	struct stack_thread *thread = move->thread;

	if (!thread->frames.count)
		return;
	for (size_t i = thread->frames.count; i--;) {
		thread->frames.at[i].cut = true;
		end_slice(move, &thread->frames.at[i]);
	}
	if (thread->aside.count == STACKS_ASIDE_MAX)
		forget_one(move);
	vec_push(&thread->aside, thread->frames);
	thread->frames = (frames_t){ 0 };
}

void frames_end(const struct move *move)
{
	frames_set_aside(move);
	vec_for_each(frames, &move->thread->aside)
		close_stack(move, frames);
	vec_free(&move->thread->aside);
}
