// SPDX-License-Identifier: MIT
#include "analysis/stacks/frames.h"

#include "analysis/stacks/coroutines.h"

static frames_t *find_intact(const struct stack_thread *thread);

static bool is_caller_outside(const struct move *move)
{
	const struct stack_thread *thread = move->thread;
	const frames_t *callers = thread->frames.count ? &thread->frames : NULL;

	if (likely(!move->stacks->within.choice))
		return false;
	/* After a gap in the kernel, its code still runs on behalf of the same calls. */
	if (!callers && address_is_kernel(move->address))
		callers = find_intact(thread);
	return !callers || vec_last(callers)->outside;
}

static inline void add_frame(const struct move *move, const struct place *place,
			     struct call_node *node, enum frame_entry entry, u64 start,
			     bool counted)
{
	frames_t *frames = &move->thread->frames;
	struct frame *frame = vec_reserve(frames, 1);
	struct entrance entrance = { move->address, place->low, place->high, place->bias,
				     node->function };
	bool outside = is_caller_outside(move);
	u32 number = 0;

	if (unlikely(node->function->watched)) {
		number = counted ? ++move->thread->watched_calls : 0;
		outside &= !within_enter(&move->stacks->within, move->thread, number, start);
	}
	frame->node = node;
	frame_init(frame, &entrance, node, entry, start, counted,
		   role_is_transient(node->function->role), outside || move->thread->excluded,
		   flat_top_of(move->stacks, frames));
	frame->outside = outside;
	frame->number = number;
	frames->count++;
}

/* Call it before a call begins. */
static inline void finish_leaving(const struct move *move)
{
	if (unlikely(move->thread->leaving))
		frames_exclude(move);
}

static void begin(const struct move *move, struct place *place, u64 start, bool counted)
{
	struct call_tree *tree = &move->stacks->calls.tree;
	struct stack_function *function =
		place_function(&move->stacks->calls.stack_functions, place);

	call_tree_make_room(tree);
	add_frame(move, place, call_tree_open(tree, function), ENTRY_UNSEEN, start, counted);
	if (!counted && !frame_is_muted(move->thread, move_top(move)) &&
	    (!move->thread->coroutines->complete || address_is_kernel(move->address)))
		function->entered_unseen = true;
}

static void begin_unseen(const struct move *move, struct place *place, u64 start)
{
	if (place_is_start(place))
		finish_leaving(move);
	begin(move, place, start, place_is_start(place));
	if (move_top(move)->counted && !frame_is_muted(move->thread, move_top(move)))
		move_top(move)->function->untimed |= BIT(UNTIMED_START);
}

void frames_begin(const struct move *move, struct place *place)
{
	begin_unseen(move, place, move_next_time(move));
}

void frames_begin_inside(const struct move *move, u64 start)
{
	begin(move, move_place(move), start, false);
}

void frames_begin_call(const struct move *move, struct place *place)
{
	struct frame *frame;

	finish_leaving(move);
	begin(move, place, move_next_time(move), !place_is_inside(place));
	frame = move_top(move);
	if (frame_is_muted(move->thread, frame))
		return;
	frame->cut = false;
	frame->announced = true;
	stacks_tell(move->stacks, take_entry, move->thread);
}

void frames_begin_coroutine(const struct move *move, struct place *place)
{
	frames_begin_call(move, place);
	move_top(move)->first = true;
}

void frames_push(const struct move *move, struct place *place, enum frame_entry entry)
{
	struct stack_thread *thread = move->thread;
	struct call_node *node;

	finish_leaving(move);
	if (unlikely(thread->frames.count == FRAMES_MAX)) {
		frames_set_aside(move);
		frames_begin(move, place);
		return;
	}
	node = frame_callee(&move->stacks->calls, vec_last(&thread->frames),
			    place_function(&move->stacks->calls.stack_functions, place),
			    flat_top_of(move->stacks, &thread->frames));
	thread->level++;
	add_frame(move, place, node, entry, move_next_time(move),
		  entry == ENTRY_UNSEEN ? place_is_start(place) : !place_is_inside(place));
	if (move_top(move)->announced)
		stacks_tell(move->stacks, take_entry, thread);
}

void frames_unwind(const struct move *move, size_t count)
{
	frames_t *frames = &move->thread->frames;

	while (frames->count > count) {
		const struct frame *frame = &frames->at[--frames->count];

		if (unlikely(frame->number) && !frame->outside && frames->count &&
		    frame[-1].outside)
			move->stacks->within.left = move->thread;
		if (unlikely(frame->resumed))
			frame_tell_resumed(move->stacks, frame, move->thread->now);
		frame_end(move, frame, frames->count ? frame - 1 : NULL,
			  flat_top_of(move->stacks, frames));
	}
}

void frames_release(const struct move *move, frames_t *frames, size_t count)
{
	while (frames->count > count)
		node_release(frames->at[--frames->count].node, flat_top_of(move->stacks, frames));
}

void frames_graft(const struct move *move, const struct frame *caller, struct call_node *tree)
{
	struct call_tree *all = &move->stacks->calls.tree;

	tree->held = false;
	within_graft(move->stacks, caller, tree);
	call_tree_graft(all, caller ? frame_parent_node(all, caller, all->flat) : &all->root, tree,
			caller ? frame_site(&move->stacks->calls, caller) : 0);
}

void frames_graft_within(const struct move *move, const frames_t *frames, size_t count,
			 const struct frame *caller, struct call_node *tree)
{
	const struct call_node *flat_top = flat_top_of(move->stacks, frames);

	for (size_t i = count; i < frames->count; i++)
		node_release(frames->at[i].node, flat_top);
	frames_graft(move, caller, tree);
	for (size_t i = count; i < frames->count; i++)
		node_hold(frames->at[i].node, flat_top);
}

void frames_attach(const struct move *move, frames_t *frames, size_t index)
{
	/* Do not prune here, since the caller may be using nodes that are not held. */
	struct call_tree *tree = &move->stacks->calls.tree;

	for (; index < frames->count; index++) {
		struct frame *frame = &frames->at[index];
		bool under_top = tree->flat && frame->function->symbol;

		if (!index)
			frame->node = call_tree_open(tree, frame->function);
		else
			frame->node = call_tree_child(
				tree,
				frame_parent_node(tree, under_top ? frames->at : frame - 1,
						  tree->flat),
				frame->function, frame_site(&move->stacks->calls, frame - 1));
		node_hold(frame->node, flat_top_of(move->stacks, frames));
		frame->guess = &frame->node->first;
	}
}

/* Ends the slices of the frames from index @count on, although their calls continue. */
static void interrupt(const struct move *move, frames_t *frames, size_t count)
{
	for (size_t i = frames->count; i-- > count;) {
		frame_end_slice(move, &frames->at[i], false, false);
		frames->at[i].announced = false;
		frames->at[i].continued = true;
	}
}

frames_t frames_detach(const struct move *move)
{
	frames_t frames = move->thread->frames;

	interrupt(move, &frames, 0);
	frames_release(move, &move->thread->frames, 0);
	frames_graft(move, NULL, frames.at->node);
	move->thread->frames = (frames_t){ 0 };
	return frames;
}

void frames_untime(frames_t *frames, size_t count, enum untimed reason)
{
	for (; count < frames->count; count++) {
		struct frame *frame = &frames->at[count];

		if (frame->counted && !frame->cut)
			frame->function->untimed |= BIT(reason);
		frame->cut = true;
	}
}

void frames_abandon(const struct move *move, size_t count)
{
	frames_untime(&move->thread->frames, count, UNTIMED_GAP);
	frames_unwind(move, count);
}

static void cut(const struct move *move, frames_t *frames, size_t count)
{
	interrupt(move, frames, count);
	frames_untime(frames, count, UNTIMED_GAP);
	for (size_t i = count; i < frames->count; i++)
		frames->at[i].resumed = frames->at[i].intact = false;
}

void frames_exclude(const struct move *move)
{
	struct stack_thread *thread = move->thread;
	s64 level = thread->level;

	thread->leaving = false;
	if (thread->excluded)
		return;
	frames_untime(&thread->frames, 0, UNTIMED_SELECTION);
	cut(move, &thread->frames, 0);
	thread->level = level;
	thread->excluded = true;
}

/* A fault on its first instruction began the innermost call, which is only now about to run. */
static bool is_yet_to_run(const struct move *move)
{
	const struct frame *top = move->thread->frames.count > 1 ? move_top(move) : NULL;

	return top && !move->stacks->timed && top->counted && top->start == move->thread->now &&
	       top->resume == move->address && place_is_start(move_place(move));
}

static void include(const struct move *move)
{
	move->thread->excluded = false;
	vec_for_each(frame, &move->thread->frames) {
		frame->start = move_next_time(move);
		frame->cut = true;
		frame->resumed = false;
		frame->function->entered_unseen |= !frame->outside;
	}
}

void frames_include(const struct move *move)
{
	struct stack_thread *thread = move->thread;
	struct frame top;

	if (!is_yet_to_run(move)) {
		include(move);
		return;
	}
	/* All that it counts is inside the selection, so it begins again there. */
	top = *move_top(move);
	frames_release(move, &thread->frames, thread->frames.count - 1);
	thread->level--;
	thread->watched_calls -= top.number != 0;
	include(move);
	frames_push(move, move_place(move), top.entry);
	move_top(move)->transient = top.transient;
}

static size_t count_intact(const frames_t *frames)
{
	size_t count = 0;

	while (count < frames->count && frames->at[count].intact)
		count++;
	return count;
}

/* Marks as cut the calls that frames_set_kernel_aside() kept intact. */
static void cut_intact(const struct move *move, const frames_t *frames)
{
	frames_t user = { .at = frames->at, .count = count_intact(frames) };

	if (!user.count)
		return;
	move->thread->level = move->thread->level_aside;
	cut(move, &user, 0);
}

static void close_stack(const struct move *move, frames_t *frames)
{
	struct call_node *root = frames->at->node;

	cut_intact(move, frames);
	frames_release(move, frames, 0);
	frames_graft(move, NULL, root);
	vec_free(frames);
}

/* A frame that left by a jump has no return address. */
static bool resumes_at(const frames_t *frames, size_t index, u64 address)
{
	const struct frame *frame = &frames->at[index];

	return frame->setjmp_return == address ||
	       (frame->resume == address &&
		(index + 1 == frames->count || frame[1].entry != ENTRY_JUMP));
}

size_t frames_find(const frames_t *frames, size_t count, const struct place *place,
		   bool by_function)
{
	size_t innermost = 0;

	for (; count; count--) {
		const struct frame *frame = &frames->at[count - 1];

		if (frame->over)
			continue;
		if (resumes_at(frames, count - 1, place->address) &&
		    frame->function->image == place->image)
			return count;
		if (!innermost && frame->function == place->function)
			innermost = count;
	}
	return by_function && place_is_inside(place) ? innermost : 0;
}

/* Returns the stack in which frames_set_kernel_aside() kept some calls intact, or NULL. */
static frames_t *find_intact(const struct stack_thread *thread)
{
	vec_for_each(frames, &thread->aside)
		if (frames->at->intact)
			return frames;
	return NULL;
}

/* Returns the latest saved stack that matches, and in *@count how many of its frames remain. */
static frames_t *find_aside(const struct move *move, bool by_function, size_t *count)
{
	const frames_t *intact = find_intact(move->thread);
	const struct place *place = move_place(move);

	/* No user code has run since the intact stack was saved, so older stacks are out of date.
	 */
	for (size_t i = move->thread->aside.count; i--;) {
		frames_t *frames = &move->thread->aside.at[i];

		*count = frames_find(frames, frames->count, place, by_function);
		if (*count)
			return frames;
		if (frames == intact)
			break;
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

/* Continues with @count frames of @found. Frames that were cut get @start as their start time. */
static void rejoin(const struct move *move, frames_t *found, size_t count, u64 start)
{
	struct stack_thread *thread = move->thread;
	size_t whole;

	if (count < count_intact(found))
		cut_intact(move, found);
	whole = count_intact(found);
	vec_free(&thread->frames);
	thread->frames = take_aside(thread, found);
	frames_release(move, &thread->frames, count);
	for (size_t i = 0; i < count; i++) {
		thread->frames.at[i].intact = false;
		if (i >= whole)
			thread->frames.at[i].start = start;
	}
	if (whole)
		thread->level = thread->level_aside + (s64)(count - whole);
}

static void resume_since(const struct move *move, u64 start)
{
	size_t count;
	frames_t *found = find_aside(move, false, &count) ?: find_aside(move, true, &count);

	if (!found) {
		begin_unseen(move, move_place(move), start);
		return;
	}
	rejoin(move, found, count, start);
	move_top(move)->resume = move->address;
}

void frames_resume(const struct move *move)
{
	resume_since(move, move_next_time(move));
}

struct call_node *frames_leave_outermost(const struct move *move)
{
	struct call_node *tree = move->thread->frames.at->node;

	frames_unwind(move, 0);
	tree->held = true;
	return tree;
}

void frames_find_caller(const struct move *move)
{
	const struct frame outermost = *move->thread->frames.at;
	struct call_node *callee = frames_leave_outermost(move);

	/* A coroutine returns to code that ends it, which is not its caller. */
	if (outermost.first) {
		frames_graft(move, NULL, callee);
		frames_begin(move, move_place(move));
		return;
	}
	resume_since(move, outermost.resumed ? move->thread->resumed : outermost.start);
	frames_graft(move, move_top(move), callee);
}

static size_t count_user(const frames_t *frames)
{
	size_t count = 0;

	while (count < frames->count && !address_is_kernel(frames->at[count].low))
		count++;
	return count;
}

bool frames_leave_kernel(const struct move *move)
{
	size_t user = count_user(&move->thread->frames);
	frames_t *interrupted = find_intact(move->thread);
	struct call_node *kernel;

	if (user) {
		frames_unwind(move, user);
	} else if (interrupted) {
		kernel = frames_leave_outermost(move);
		rejoin(move, interrupted, count_intact(interrupted), 0);
		frames_graft(move, move_top(move), kernel);
	}
	return user || interrupted;
}

/* Drops the shallowest saved stack, which is the least informative. */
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

/* The outermost @whole frames are not cut. */
static void set_aside(const struct move *move, size_t whole)
{
	struct stack_thread *thread = move->thread;

	if (!thread->frames.count)
		return;
	cut(move, &thread->frames, whole);
	if (thread->aside.count == STACKS_ASIDE_MAX)
		forget_one(move);
	vec_push(&thread->aside, thread->frames);
	thread->frames = (frames_t){ 0 };
}

void frames_set_aside(const struct move *move)
{
	set_aside(move, 0);
	if (find_intact(move->thread))
		cut_intact(move, find_intact(move->thread));
}

void frames_set_kernel_aside(const struct move *move)
{
	struct stack_thread *thread = move->thread;
	frames_t *frames = &thread->frames;
	size_t whole = count_user(frames);

	/* At most one stack may have intact frames. */
	if (whole && find_intact(thread)) {
		frames_set_aside(move);
		return;
	}
	for (size_t i = 0; i < whole; i++)
		frames->at[i].intact = true;
	/* Time advanced during the gap, but the instruction count did not. */
	if (!move->stacks->timed)
		frames_untime(frames, 0, UNTIMED_GAP);
	set_aside(move, whole);
	if (!whole)
		return;
	/* Leave room for kernel callers that are found later: their levels must be above these. */
	thread->level_aside = thread->level;
	thread->level += FRAMES_MAX;
}

void frames_end(const struct move *move)
{
	frames_untime(&move->thread->frames, 0, UNTIMED_END);
	frames_set_aside(move);
	vec_for_each(frames, &move->thread->aside)
		close_stack(move, frames);
	vec_free(&move->thread->aside);
}
