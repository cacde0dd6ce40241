// SPDX-License-Identifier: MIT
#include "analysis/steps.h"

/* In a longer run of tail calls, each takes the place of the last. */
#define TAIL_CALLS_MAX 16

static struct frame *top_of(const struct move *move)
{
	return vec_last(&move->thread->frames);
}

/* The index of the frame that the innermost one returns for. */
static size_t chain_base(const frames_t *frames)
{
	size_t base = frames->count - 1;

	while (frames->at[base].entry == ENTRY_JUMP)
		base--;
	return base;
}

/* How many frames there are up to @routine's, among those of the last tail calls; or zero. */
static size_t find_in_chain(const frames_t *frames, const struct routine *routine)
{
	for (size_t count = frames->count;; count--) {
		if (frames->at[count - 1].routine == routine)
			return count;
		if (frames->at[count - 1].entry != ENTRY_JUMP)
			return 0;
	}
}

/* With no symbols, it is taken to be until a call or a return says otherwise. */
static bool is_in(const struct frame *frame, const struct place *place)
{
	if (frame->routine->symbol)
		return frame->routine == place->routine;
	return frame->routine->image == place->image && !place_has_symbol(place);
}

static void settle(const struct move *move)
{
	struct frame *top = top_of(move);
	const struct place *place;

	if (likely(move->address - top->low < top->high - top->low))
		return;
	place = move_place(move);
	top->low = top->high == place->high ? min(top->low, place->low) : place->low;
	top->high = place->high;
	if (place->image == top->routine->image)
		top->bias = place->bias;
}

static void note_role(const struct move *move)
{
	frames_t *frames = &move->thread->frames;
	size_t base = chain_base(frames);
	struct frame *caller = &frames->at[base ? base - 1 : 0];

	if (base && top_of(move)->routine->role == ROLE_SETJMP)
		caller->landmark = caller->resume;
	if (base && top_of(move)->routine->role == ROLE_UNWINDS_ON)
		for (caller->over = true; caller->entry == ENTRY_JUMP; caller->over = true)
			caller--;
}

static void enter(const struct move *move, struct place *place, enum frame_entry entry)
{
	frames_push(move, place, entry);
	if (unlikely(place->routine->role >= ROLE_SETJMP))
		note_role(move);
}

/* Ends the frames from @index on, and has @place entered as the first of them was. */
static void replace(const struct move *move, struct place *place, size_t index)
{
	enum frame_entry entry = move->thread->frames.at[index].entry;

	frames_unwind(move, index);
	enter(move, place, entry);
}

static void pass_stub(const struct move *move, struct place *place)
{
	const struct routine *stub = top_of(move)->routine;

	replace(move, place, move->thread->frames.count - 1);
	place->routine->called = true;
	/* The resolver ends by jumping to the function, and may have no name to know it by. */
	if (stub->role == ROLE_PLT_HEAD && place->image != stub->image)
		top_of(move)->transient = true;
}

/* Tail calls that go round in a circle are a loop, and do not deepen the stack. */
static void tail_call(const struct move *move, struct place *place)
{
	const frames_t *frames = &move->thread->frames;
	size_t again = find_in_chain(frames, place->routine);

	if (top_of(move)->transient && frames->count > 1)
		pass_stub(move, place);
	else if (again > 1 && !place_is_inside(place))
		replace(move, place, again - 1);
	else if (again)
		frames_unwind(move, again);
	else if (frames->count - chain_base(frames) > TAIL_CALLS_MAX)
		replace(move, place, frames->count - 1);
	else
		enter(move, place, ENTRY_JUMP);
}

static void change_stack(const struct move *move)
{
	frames_set_aside(move);
	frames_resume(move);
}

static void start_program(const struct move *move)
{
	frames_end(move);
	frames_resume(move);
}

static bool is_entry_point(const struct move *move, const struct place *place)
{
	return routines_is_entry_point(&move->stacks->calls.routines, place);
}

/* As longjmp() and the unwinder of C++ do. False if no caller has that place. */
static bool go_back(const struct move *move, const struct place *place)
{
	const frames_t *frames = &move->thread->frames;
	size_t count = frames_find(frames, chain_base(frames), place, true);

	if (count)
		frames_unwind(move, count);
	return count;
}

/* False if it is a tail call after all. */
static bool jump_away(const struct move *move, const struct place *place)
{
	const frames_t *frames = &move->thread->frames;

	if (frames->count == 1 && is_entry_point(move, place)) {
		start_program(move);
		return true;
	}
	if (top_of(move)->transient || find_in_chain(frames, place->routine) ||
	    (place_has_symbol(place) && !place_is_inside(place)))
		return false;
	if (go_back(move, place))
		return true;
	if (!frames_are_aside(move) &&
	    (!place_has_symbol(place) || place->image == top_of(move)->routine->image))
		return false;
	change_stack(move);
	return true;
}

static void follow_jump(const struct move *move, enum step step)
{
	const struct frame *top = top_of(move);
	struct place *place;

	if (move->address - top->low < top->high - top->low &&
	    (top->routine->symbol || step == STEP_ON))
		return;
	place = move_place(move);
	if (is_in(top, place)) {
		if (step != STEP_ON && place->routine && place->routine != top->routine &&
		    place->routine->called)
			tail_call(move, place);
	} else if (step != STEP_INDIRECT_JUMP || !jump_away(move, place)) {
		tail_call(move, place);
	}
}

static void follow_call(const struct move *move)
{
	struct place *place = move_place(move);
	const struct frame *top = top_of(move);

	/* A call of the next instruction only reads the PC. */
	if (unlikely(move->address == top->resume) && is_in(top, place))
		return;
	enter(move, place, ENTRY_CALL);
	place->routine->called = true;
}

static void return_elsewhere(const struct move *move, size_t base)
{
	struct place *place = move_place(move);

	if (!base) {
		frames_find_caller(move);
	} else if (move->thread->frames.at[base].entry == ENTRY_SIGNAL) {
		frames_unwind(move, base);
		enter(move, place, ENTRY_SIGNAL_RETURN);
	} else if (go_back(move, place)) {
		return;
	} else if (place_has_symbol(place) &&
		   (!place_is_inside(place) || place->routine == top_of(move)->routine)) {
		follow_jump(move, STEP_JUMP);
	} else {
		change_stack(move);
	}
}

static void follow_return(const struct move *move)
{
	const frames_t *frames = &move->thread->frames;
	size_t base = chain_base(frames);

	if (likely(frames->at[base].entry == ENTRY_CALL &&
		   frames->at[base - 1].resume == move->address))
		frames_unwind(move, base);
	else
		return_elsewhere(move, base);
}

/* A system call that is restarted runs again, in either size. */
static bool is_resumed(const struct move *move)
{
	u64 back = top_of(move)->resume - move->address;

	return back == 0 || back == 2 || back == 4;
}

/* The kernel is done with an exception that struck the innermost frame. */
static void come_back(const struct move *move)
{
	struct place *place;

	if (is_resumed(move))
		return;
	if (top_of(move)->entry == ENTRY_SIGNAL_RETURN) {
		frames_unwind(move, move->thread->frames.count - 1);
		if (is_resumed(move))
			return;
	}
	place = move_place(move);
	if (is_entry_point(move, place))
		start_program(move);
	else if (!place_is_inside(place))
		enter(move, place, ENTRY_SIGNAL);
	else if (!is_in(top_of(move), place))
		change_stack(move);
}

/* How many frames there were when the last exception struck; zero if that was not seen. */
static size_t find_interrupted(const frames_t *frames)
{
	size_t index = frames->count - 1;

	while (index && frames->at[index].entry != ENTRY_EXCEPTION)
		index--;
	return index;
}

static void follow_exception_return(const struct move *move)
{
	if (step_leave_handler(move))
		come_back(move);
	else
		frames_find_caller(move);
}

bool step_leave_handler(const struct move *move)
{
	size_t count = find_interrupted(&move->thread->frames);

	if (count)
		frames_unwind(move, count);
	return count;
}

void step_follow(const struct move *move)
{
	enum step step = move->thread->step;

	if (step == STEP_CALL)
		follow_call(move);
	else if (step == STEP_RETURN)
		follow_return(move);
	else if (step == STEP_EXCEPTION_RETURN)
		follow_exception_return(move);
	else if (step != STEP_EXCEPTION)
		follow_jump(move, step);
	else if (move->address != top_of(move)->resume)
		enter(move, move_place(move), ENTRY_EXCEPTION);
	settle(move);
}

void step_lose(const struct move *move)
{
	const frames_t *frames = &move->thread->frames;

	if (!frames->count)
		return;
	if (move->thread->step == STEP_RETURN && chain_base(frames))
		frames_unwind(move, chain_base(frames));
	frames_set_aside(move);
}

/* Whether the step leads here, with nothing between. */
static bool follows_on(const struct move *move)
{
	const struct stack_thread *thread = move->thread;
	const frames_t *frames = &thread->frames;

	if (thread->next != NO_ADDRESS)
		return thread->next == move->address;
	if (thread->step == STEP_RETURN)
		return frames_find(frames, chain_base(frames), move_place(move), false);
	return thread->step != STEP_EXCEPTION_RETURN && !place_is_inside(move_place(move));
}

/* False if the stack says nothing of the address. */
static bool go_on(const struct move *move)
{
	const struct stack_thread *thread = move->thread;

	if (thread->step == STEP_EXCEPTION)
		come_back(move);
	else if (thread->step == STEP_CALL && move->address == top_of(move)->resume)
		return true; /* a filter has left out the callee */
	else if (follows_on(move))
		step_follow(move);
	else
		return false;
	return true;
}

void step_follow_break(const struct move *move)
{
	const frames_t *frames = &move->thread->frames;

	if (!frames->count || !go_on(move)) {
		if (frames->count && move->thread->step == STEP_EXCEPTION_RETURN &&
		    !step_leave_handler(move))
			frames_end(move);
		step_lose(move);
		frames_resume(move);
	}
	settle(move);
}
