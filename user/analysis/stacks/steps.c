// SPDX-License-Identifier: MIT
#include "analysis/stacks/steps.h"

#include "analysis/stacks/breaks.h"
#include "analysis/stacks/kprobes.h"
#include "analysis/stacks/resumption.h"
#include "analysis/stacks/switches.h"

static size_t chain_base(const frames_t *frames)
{
	return frames_chain_base(frames, frames->count);
}

/*
 * Looks for @function in the current chain of tail calls. Returns the frame's index + 1, or zero.
 */
static size_t find_in_chain(const frames_t *frames, const struct stack_function *function)
{
	for (size_t count = frames->count;; count--) {
		if (frames->at[count - 1].function == function)
			return count;
		if (frames->at[count - 1].entry != ENTRY_JUMP)
			return 0;
	}
}

/* Without symbols, assume the same function until a call or a return shows otherwise. */
static bool is_in(const struct frame *frame, const struct place *place)
{
	if (frame->function->symbol)
		return frame->function == place->function;
	return frame->function->image == place->image && !place_has_symbol(place);
}

static void settle(const struct move *move)
{
	struct frame *top = move_top(move);
	const struct place *place;

	if (likely(move->address - top->low < top->high - top->low))
		return;
	place = move_place(move);
	top->low = place->low;
	top->high = place->high;
	if (place->image == top->function->image)
		top->bias = place->bias;
}

static void note_role(const struct move *move)
{
	frames_t *frames = &move->thread->frames;
	size_t base = chain_base(frames);
	struct frame *caller = &frames->at[base ? base - 1 : 0];

	if (base && move_top(move)->function->role == ROLE_SETJMP)
		caller->setjmp_return = caller->resume;
	if (base && move_top(move)->function->role == ROLE_UNWINDS_ON)
		for (caller->over = true; caller->entry == ENTRY_JUMP; caller->over = true)
			caller--;
}

static void enter(const struct move *move, struct place *place, enum frame_entry entry)
{
	enum function_role role = place_function(&move->stacks->calls.stack_functions, place)->role;

	if (unlikely(role == ROLE_GO_PREEMPTS) && switch_preempt(move))
		return;
	frames_push(move, place, entry);
	if (unlikely(role >= ROLE_SETJMP))
		note_role(move);
}

/* Ends the frames from @index on, and enters @place in the way that frame @index was entered. */
static void replace(const struct move *move, struct place *place, size_t index)
{
	enum frame_entry entry = move->thread->frames.at[index].entry;

	frames_unwind(move, index);
	enter(move, place, entry);
}

static void set_called(const struct move *move, const struct place *place)
{
	stack_function_set_called(&move->stacks->calls.stack_functions, place->function);
}

static void pass_stub(const struct move *move, struct place *place)
{
	const struct stack_function *stub = move_top(move)->function;

	replace(move, place, move->thread->frames.count - 1);
	set_called(move, place);
	/* The resolver ends by jumping to the function, and may have no symbol to identify it. */
	if (stub->role == ROLE_PLT_HEAD && place->image != stub->image)
		move_top(move)->transient = true;
}

/* A cycle of tail calls is a loop, and does not deepen the stack. */
static void tail_call(const struct move *move, struct place *place)
{
	const frames_t *frames = &move->thread->frames;
	size_t again = find_in_chain(frames, place->function);

	if (move_top(move)->transient && frames->count > 1)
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

static bool is_in_kernel(const struct move *move)
{
	return move->thread->frames.count && address_is_kernel(move_top(move)->low);
}

/* Whether the address is the kernel's, and no user code can have run on the way there. */
static bool stays_in_kernel(const struct move *move)
{
	return address_is_kernel(move->address) &&
	       (is_in_kernel(move) || move->thread->step == STEP_EXCEPTION);
}

/* The thread is on another stack, and no switch was seen. */
static void change_stack(const struct move *move)
{
	resumption_settle(move);
	if (stays_in_kernel(move)) {
		frames_set_kernel_aside(move);
	} else {
		coroutines_lose(move->thread->coroutines);
		frames_set_aside(move);
	}
	frames_resume(move);
}

static void start_program(const struct move *move)
{
	step_end(move);
	switch_start_program(move);
	frames_resume(move);
}

static bool is_entry_point(const struct move *move, const struct place *place)
{
	return stack_functions_is_entry_point(&move->stacks->calls.stack_functions, place->image,
					      place->address - place->bias);
}

/*
 * A landing pad identifies only its function. If that function has several frames with different
 * return addresses, any of them may have caught the exception, so the others' end times are
 * unknown.
 */
static void cut_ambiguous_frames(frames_t *frames, size_t count)
{
	const struct frame *chosen = &frames->at[count - 1];
	bool doubtful = false;

	for (struct frame *frame = frames->at; frame <= chosen; frame++) {
		frame->cut |= doubtful;
		doubtful |= frame->function == chosen->function && !frame->over &&
			    frame->resume != chosen->resume;
	}
}

/* Unwinds to a caller, as longjmp() and C++ exceptions do. False if no caller matches @place. */
static bool unwind_to_caller(const struct move *move, const struct place *place)
{
	frames_t *frames = &move->thread->frames;
	size_t count = frames_find(frames, chain_base(frames), place, true);

	if (!count && move->thread->resumption) {
		resumption_settle(move);
		count = frames_find(frames, chain_base(frames), place, true);
	}
	if (!count)
		return false;
	if (!frames_find(frames, count, place, false))
		cut_ambiguous_frames(frames, count);
	frames_unwind(move, count);
	return true;
}

/* Go's preemption code is entered like a signal handler, but returns directly. */
static bool ends_interruption(const struct move *move)
{
	const frames_t *frames = &move->thread->frames;
	size_t base = chain_base(frames);

	if (frames->at[base].entry != ENTRY_SIGNAL || frames->at[base - 1].resume != move->address)
		return false;
	frames_unwind(move, base);
	return true;
}

/* Follows an indirect jump out of the function. Returns false if it is an ordinary tail call. */
static bool jump_away(const struct move *move, const struct place *place)
{
	const frames_t *frames = &move->thread->frames;

	if (frames->count == 1 && is_entry_point(move, place)) {
		start_program(move);
		return true;
	}
	if (ends_interruption(move) || resumption_jump(move))
		return true;
	if (move_top(move)->transient || find_in_chain(frames, place->function) ||
	    (place_has_symbol(place) && !place_is_inside(place)))
		return false;
	if (unwind_to_caller(move, place))
		return true;
	if (!frames_are_aside(move) &&
	    (!place_has_symbol(place) || place->image == move_top(move)->function->image))
		return false;
	change_stack(move);
	return true;
}

static void follow_jump(const struct move *move, enum step step)
{
	const struct frame *top = move_top(move);
	struct place *place;

	if (move->address - top->low < top->high - top->low &&
	    (top->function->symbol || step == STEP_ON))
		return;
	place = move_place(move);
	if (is_in(top, place)) {
		if (step != STEP_ON && place->function && place->function != top->function &&
		    place->function->called)
			tail_call(move, place);
	} else if (step != STEP_INDIRECT_JUMP || !jump_away(move, place)) {
		tail_call(move, place);
	}
}

static void follow_call(const struct move *move)
{
	struct place *place = move_place(move);
	const struct frame *top = move_top(move);

	/* A call of the next instruction only reads the PC. */
	if (unlikely(move->address == top->resume) && is_in(top, place))
		return;
	enter(move, place, ENTRY_CALL);
	set_called(move, place);
}

static void return_elsewhere(const struct move *move, size_t base)
{
	struct place *place = move_place(move);

	if (place->function && place->function->role == ROLE_NEW_THREAD &&
	    address_is_kernel(move->address) && place_is_start(place)) {
		step_end(move);
		frames_resume(move);
		return;
	}
	if (!base) {
		/* Once it is known which coroutine this is, the frame has a caller after all. */
		if (resumption_return(move))
			return;
		base = chain_base(&move->thread->frames);
	}
	if (!base) {
		frames_find_caller(move);
	} else if (break_is_open(&move->thread->frames, base)) {
		frames_unwind(move, base);
		break_leave(move);
	} else if (move->thread->frames.at[base].entry == ENTRY_SIGNAL) {
		if (ends_interruption(move))
			return;
		frames_unwind(move, base);
		enter(move, place, ENTRY_SIGNAL_RETURN);
	} else if (unwind_to_caller(move, place)) {
		return;
	} else if (place_has_symbol(place) &&
		   (!place_is_inside(place) || place->function == move_top(move)->function)) {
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

/*
 * A restarted system call resumes at its own instruction, which is 2 or 4 bytes long. The thread
 * resumes after an instruction that the kernel has emulated.
 */
static bool is_resumed(const struct move *move)
{
	u64 back = move_top(move)->resume - move->address;

	return back == 0 || back == 2 || back == 4 || back == (u64)-4;
}

/* The kernel has returned from an exception that was taken in the innermost frame. */
static void resume_after_exception(const struct move *move)
{
	struct place *place;

	if (is_resumed(move) || kprobe_resume(move))
		return;
	if (move_top(move)->entry == ENTRY_SIGNAL_RETURN) {
		frames_unwind(move, move->thread->frames.count - 1);
		if (is_resumed(move))
			return;
	}
	place = move_place(move);
	if (is_entry_point(move, place))
		start_program(move);
	else if (!place_is_inside(place))
		enter(move, place, ENTRY_SIGNAL);
	else if (!is_in(move_top(move), place))
		change_stack(move);
}

/* Returns the number of frames when the last exception was taken, or zero if it was not seen. */
static size_t find_interrupted(const frames_t *frames)
{
	size_t index = frames->count - 1;

	while (index && frames->at[index].entry != ENTRY_EXCEPTION)
		index--;
	return index;
}

static void follow_exception_return(const struct move *move)
{
	bool to_user = is_in_kernel(move) && !address_is_kernel(move->address);
	const frames_t *frames = &move->thread->frames;

	/* The trace started again in an interrupt, so the break hid more than was thought. */
	if (break_is_open(frames, chain_base(frames))) {
		frames_set_kernel_aside(move);
		frames_resume(move);
		return;
	}
	if (to_user ? frames_leave_kernel(move) : step_leave_handler(move))
		resume_after_exception(move);
	else if (to_user && is_entry_point(move, move_place(move)))
		start_program(move);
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

static inline void follow_step(const struct move *move, enum step step)
{
	if (step == STEP_CALL)
		follow_call(move);
	else if (step == STEP_RETURN)
		follow_return(move);
	else if (step == STEP_EXCEPTION_RETURN)
		follow_exception_return(move);
	else if (step != STEP_EXCEPTION)
		follow_jump(move, step);
	else if (move->address != move_top(move)->resume)
		enter(move, move_place(move), ENTRY_EXCEPTION);
}

/* The innermost frame has loaded the stack pointer. */
static __attribute__((noinline)) void follow_off_stack(const struct move *move, enum step step)
{
	bool loaded = move_top(move)->sp == FRAME_SP_LOADED;
	bool indirect = step == STEP_RETURN || step == STEP_INDIRECT_JUMP;

	if (step == STEP_CALL && switch_call(move))
		return;
	if (indirect && !is_entry_point(move, move_place(move)) && switch_follow(move))
		return;
	follow_step(move, step);
	/* The rest of a switch may be in another function. */
	if (loaded && (step == STEP_JUMP || step == STEP_ON))
		move_top(move)->sp = FRAME_SP_LOADED;
}

void step_follow(const struct move *move)
{
	if (unlikely(move_top(move)->sp))
		follow_off_stack(move, move->thread->step);
	else
		follow_step(move, move->thread->step);
	settle(move);
}

void step_finish(const struct move *move)
{
	const frames_t *frames = &move->thread->frames;

	resumption_settle(move);
	if (frames->count && move->thread->step == STEP_RETURN && chain_base(frames) &&
	    !move_top(move)->sp)
		frames_unwind(move, chain_base(frames));
}

void step_lose(const struct move *move, bool user)
{
	step_finish(move);
	if (user)
		frames_set_aside(move);
	else
		frames_set_kernel_aside(move);
}

void step_end(const struct move *move)
{
	resumption_settle(move);
	frames_end(move);
}

/* Whether the thread's last step leads directly to the address. */
static bool follows_on(const struct move *move)
{
	const struct stack_thread *thread = move->thread;
	const frames_t *frames = &thread->frames;

	if (thread->next != NO_ADDRESS)
		return thread->next == move->address;
	if (move_top(move)->sp && thread->step != STEP_EXCEPTION_RETURN)
		return false;
	if (thread->step == STEP_RETURN)
		return frames_find(frames, chain_base(frames), move_place(move), false);
	return thread->step != STEP_EXCEPTION_RETURN && !place_is_inside(move_place(move));
}

/* Continues on the current stack after a break. Returns false if the address does not fit it. */
static bool continue_stack(const struct move *move)
{
	const struct stack_thread *thread = move->thread;

	if (thread->step == STEP_EXCEPTION)
		resume_after_exception(move);
	else if (thread->step == STEP_CALL && move->address == move_top(move)->resume)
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

	if (!frames->count || !continue_stack(move)) {
		bool in_kernel = stays_in_kernel(move);

		if (frames->count && move->thread->step == STEP_EXCEPTION_RETURN &&
		    !step_leave_handler(move))
			step_end(move);
		if (frames->count)
			step_lose(move, !in_kernel);
		if (!move->thread->instructions && is_entry_point(move, move_place(move)))
			switch_start_program(move);
		frames_resume(move);
	}
	settle(move);
}
