// SPDX-License-Identifier: MIT
/*
 * The trace gives the frames that were entered during the recorded window, and their caller, even
 * if the stack's memory is corrupt. Frames further out come from the recorder's frame pointer walk,
 * which skips functions that have no frame pointer.
 */
#include "analysis/stacks/crash.h"

#include "analysis/stacks/frames.h"
#include "image/elf.h"
#include "image/symbols.h"

#define INSN_SIZE 4
/*
 * A trace unit omits the address bits below the instruction alignment. In a garbage address, it may
 * also get the bits above the smallest virtual address size wrong.
 */
#define TRACED_ADDRESS_BITS (BIT(48) - INSN_SIZE)
/* A signal's frame adds return addresses that the trace has no frame for. */
#define CHAIN_SLACK 3
/* Otherwise a loop in the innermost function would hide what its callers did. */
#define CALLS_PER_FRAME 8

struct recent_call {
	size_t depth; /* the index of the callee's frame */
	struct crash_branch branch;
};

typedef VEC(struct recent_call) recent_calls;

/* The recent history of one thread. */
struct thread_history {
	s32 tid;
	const struct thread *thread;
	u64 losses; /* the number of gaps when @branches was last updated */
	struct crash_branch branches[CRASH_BRANCHES];
	u64 branch_count;
	recent_calls calls; /* oldest first */
	size_t stub_depth;  /* of the stack, while a stub leads to its target; or zero */
	u64 stub_site;
	bool resolves;		  /* the resolver is next */
	const struct space *user; /* which the kernel's events leave out */

	/* The rest is a snapshot at its last exception that may be the trigger. */
	u64 exception; /* a sequence number across all threads, from 1 */
	bool is_fault, switched;
	const struct stack_thread *stack;
	u64 instructions, ranges_since;
	struct code code;
	crash_frames frames;
	struct crash_branch last[CRASH_BRANCHES];
	u64 last_count;
	recent_calls last_calls;
};

bool trigger_has_place(const struct trigger *trigger)
{
	return trigger->kind == TRIGGER_CRASH || trigger->kind == TRIGGER_ENTRY ||
	       trigger->kind == TRIGGER_DURATION;
}

static struct location frame_place(const struct code *code, u64 address, bool returns)
{
	struct location place = code_locate(code, address - returns, NULL);

	place.address += returns;
	place.offset += returns;
	return place;
}

static bool is_in_kernel(const struct trigger *trigger)
{
	return trigger->runs_on && trigger->chain.count && address_is_kernel(trigger->chain.at[0]);
}

/* NULL unless @runner may be the trigger's thread. The kernel counts only for a trigger in it. */
static struct thread_history *history_of(struct crash *crash, const struct runner *runner)
{
	const struct trigger *trigger = crash->trigger;
	struct thread_history *history;

	if ((runner->el && !is_in_kernel(trigger)) || !runner->thread ||
	    runner->thread->pid != trigger->pid ||
	    (trigger->tid != NO_TID && runner->tid != trigger->tid))
		return NULL;
	history = table_get(&crash->histories, &runner->tid);
	history->thread = runner->thread;
	return history;
}

/* Interrupts and page faults are left out, since they are not the program's own branches. */
static bool is_own_branch(enum branch_kind kind)
{
	return kind == BRANCH_CALL || kind == BRANCH_RETURN || kind == BRANCH_CONDITIONAL ||
	       kind == BRANCH_JUMP || kind == BRANCH_SYSCALL;
}

/* The lists of branches and calls must be contiguous, so they restart after a gap. */
static void note_losses(const struct crash *crash, struct thread_history *history)
{
	if (history->losses != crash->losses)
		history->branch_count = history->calls.count = 0;
	history->losses = crash->losses;
}

static void add_branch(void *context, const struct branch *branch)
{
	struct thread_history *history =
		is_own_branch(branch->kind) ? history_of(context, &branch->track->runner) : NULL;
	struct crash_branch *last;

	if (!history)
		return;
	note_losses(context, history);
	last = &history->branches[(history->branch_count - 1) % CRASH_BRANCHES];
	if (history->branch_count && last->from.address == branch->from &&
	    last->to.address == branch->to)
		last->repeats++;
	else
		history->branches[history->branch_count++ % CRASH_BRANCHES] =
			(struct crash_branch){ branch->kind, .from.address = branch->from,
					       .to.address = branch->to, .repeats = 1 };
}

/* A call that has returned stands for its callees, which are dropped. */
static void add_recent_call(recent_calls *calls, struct recent_call call)
{
	size_t siblings = 0;

	while (calls->count && vec_last(calls)->depth > call.depth)
		calls->count--;
	while (siblings < calls->count &&
	       calls->at[calls->count - 1 - siblings].depth == call.depth)
		siblings++;
	if (siblings && vec_last(calls)->branch.from.address == call.branch.from.address &&
	    vec_last(calls)->branch.to.address == call.branch.to.address) {
		vec_last(calls)->branch.repeats++;
		return;
	}
	if (siblings == CALLS_PER_FRAME) {
		struct recent_call *oldest = calls->at + calls->count-- - siblings;

		memmove(oldest, oldest + 1, (siblings - 1) * sizeof(*oldest));
	}
	vec_push(calls, call);
}

/* A stub stands for its target, which in a stripped library often has no name. */
static bool continues_stub(struct thread_history *history, const struct stack_thread *thread)
{
	const struct frame *frame = vec_last(&thread->frames);
	size_t depth = history->stub_depth;
	bool continues = depth == thread->frames.count && frame[-1].resume == history->stub_site;

	/* The dynamic linker's resolver comes between the two, and makes calls of its own. */
	if (depth && depth < thread->frames.count && thread->frames.at[depth - 1].transient)
		return true;
	history->stub_depth =
		frame->transient || (continues && history->resolves) ? thread->frames.count : 0;
	history->stub_site = frame[-1].resume;
	history->resolves = frame->function->role == ROLE_PLT_HEAD;
	return continues;
}

static void add_call(void *context, const struct stack_thread *thread)
{
	const struct frame *frame = vec_last(&thread->frames);
	struct runner runner = { .thread = thread->thread,
				 .tid = thread->key.tid,
				 .el = address_is_kernel(frame->resume) };
	struct thread_history *history = history_of(context, &runner);

	if (!history || (frame->entry != ENTRY_CALL && frame->entry != ENTRY_JUMP) ||
	    continues_stub(history, thread))
		return;
	if (runner.el && frame->function->symbol)
		firing_note_call(&((struct crash *)context)->firing,
				 symbol_name(frame->function->symbol));
	note_losses(context, history);
	add_recent_call(
		&history->calls,
		(struct recent_call){ thread->frames.count - 1,
				      { frame->entry == ENTRY_CALL ? BRANCH_CALL : BRANCH_JUMP,
					.from.address = frame[-1].resume,
					.to.address = frame->resume, .repeats = 1 } });
}

static void copy_calls(struct thread_history *history)
{
	const recent_calls *calls = &history->calls;
	size_t end = vec_partition(calls, call, call->depth <= history->stack->frames.count);

	history->last_calls.count = 0;
	for (size_t i = end - min(end, CRASH_CALLS); i < end; i++)
		vec_push(&history->last_calls, calls->at[i]);
}

/* Adds only the address. Its symbol is looked up if this turns out to be the stack to show. */
static void push_frame(crash_frames *frames, u64 address, bool returns, bool traced,
		       enum frame_entry entry)
{
	struct crash_frame *last = frames->count ? vec_last(frames) : NULL;

	if (last && last->place.address == address && last->returns == returns &&
	    last->traced == traced && last->entry == entry)
		last->repeats++;
	else
		vec_push(frames,
			 (struct crash_frame){ { .address = address }, returns, 1, traced, entry });
}

static void copy_frames(struct thread_history *history, const frames_t *frames)
{
	bool returns = history->frames.count;

	for (size_t i = frames->count; i--;) {
		const struct frame *frame = &frames->at[i];

		push_frame(&history->frames, frame->resume, returns, true, frame->entry);
		returns = frame->entry == ENTRY_CALL || frame->entry == ENTRY_JUMP;
	}
}

/* Returns the PC at an exception. Only the recorder has all the bits of a garbage address. */
static u64 exception_pc(const struct trigger *trigger, const struct event *event)
{
	bool same = trigger->chain.count && event->track->runner.code.aarch64 &&
		    !((trigger->chain.at[0] ^ event->value) & TRACED_ADDRESS_BITS);

	return same ? trigger->chain.at[0] : event->value;
}

static bool may_be_trigger(const struct trigger *trigger, const struct event *event)
{
	u64 pc = trigger->chain.count ? trigger->chain.at[0] : event->value;

	/* When a signal interrupts a system call, the kernel moves the PC back to restart it. */
	return exception_pc(trigger, event) == pc ||
	       (event->exception_class == EXCEPTION_IS_CALL && event->value == pc + INSN_SIZE &&
		trigger->kind == TRIGGER_CRASH);
}

static void note_exception(struct crash *crash, struct thread_history *history,
			   const struct event *event)
{
	struct crash_branch *last;

	note_losses(crash, history);
	history->exception = ++crash->exceptions;
	history->is_fault = event->exception_class == EXCEPTION_IS_FAULT;
	history->stack = stacks_thread(crash->stacks, &event->track->runner);
	history->instructions = history->stack->instructions;
	history->switched =
		history->stack->resumption || vec_last(&history->stack->frames)->resumed;
	history->ranges_since = 0;
	history->code = event->track->runner.code;
	history->code.spaces[0] = history->user;
	history->frames.count = 0;
	memcpy(history->last, history->branches, sizeof(history->last));
	history->last_count = history->branch_count;
	copy_calls(history);
	last = &history->last[(history->last_count - 1) % CRASH_BRANCHES];
	if (last->to.address == event->value)
		last->to.address = exception_pc(crash->trigger, event);
}

/* Whether a return or an indirect jump has led to a @pc that holds no instruction. */
static bool jumps_to_bad_address(const struct stack_thread *thread, const struct event *event,
				 u64 pc)
{
	const struct code *code = &event->track->runner.code;
	struct insn insn;

	return thread && thread->frames.count &&
	       (thread->step == STEP_RETURN || thread->step == STEP_INDIRECT_JUMP) &&
	       (pc != event->value || !code_insn(code, pc, &insn));
}

/* The stacks are about to see a change of stack, so a corrupted stack must be copied first. */
static void copy_corrupted_stack(struct crash *crash, struct thread_history *history,
				 const struct event *event)
{
	const struct stack_thread *thread = stacks_thread(crash->stacks, &event->track->runner);
	u64 pc = exception_pc(crash->trigger, event);

	if (crash->trigger->runs_on || !jumps_to_bad_address(thread, event, pc)) {
		crash->pending = history;
		return;
	}
	note_exception(crash, history, event);
	push_frame(&history->frames, pc, false, true,
		   thread->step == STEP_RETURN ? ENTRY_UNSEEN : ENTRY_JUMP);
	copy_frames(history, &thread->frames);
}

static void before_stacks(void *context, const struct event *event)
{
	struct crash *crash = context;
	struct thread_history *history =
		event->track ? history_of(crash, &event->track->runner) : NULL;

	branches_add(&crash->finder, event);
	crash->has_kernel |= event->kind == EVENT_RANGE && event->track->runner.el;
	crash->pending = NULL;
	if (history && !event->track->runner.el)
		history->user = event->track->runner.code.spaces[0];
	if (history && event->kind == EVENT_EXCEPTION && may_be_trigger(crash->trigger, event))
		copy_corrupted_stack(crash, history, event);
	else if (event->kind == EVENT_GAP && (history || !event->gap->has_address))
		crash->losses++;
	else if (history && event->kind == EVENT_RANGE)
		history->ranges_since++;
}

static bool may_have_fired(struct crash *crash, const struct stack_thread *thread,
			   const struct track *track)
{
	const frames_t *frames = &thread->frames;
	u64 start = frames->at[frames_chain_base(frames, frames->count)].start;

	if (!crash->trigger->runs_on)
		return true;
	if (!firing_consider(&crash->firing, crash->input, track, thread->now - start))
		return false;
	crash->breakdowns->wanted.thread = thread;
	crash->breakdowns->wanted.instructions = thread->instructions;
	return true;
}

static void after_stacks(void *context, const struct event *event)
{
	struct crash *crash = context;
	struct thread_history *history = crash->pending;
	const struct stack_thread *thread =
		history ? stacks_thread(crash->stacks, &event->track->runner) : NULL;

	if (thread && thread->frames.count && vec_last(&thread->frames)->resume == event->value &&
	    may_have_fired(crash, thread, event->track)) {
		note_exception(crash, history, event);
		copy_frames(history, &thread->frames);
		history->frames.at->place.address = exception_pc(crash->trigger, event);
	}
}

void crash_attach(struct crash *crash, struct pass *pass, struct stacks *stacks,
		  struct breakdowns *breakdowns)
{
	*crash = (struct crash){
		.trigger = &pass->input->trigger,
		.tid = pass->input->trigger.tid,
		.input = pass->input,
		.breakdowns = breakdowns,
		.stacks = stacks,
		.finder = { .emit = add_branch, .context = crash },
		.histories = TABLE(struct thread_history, tid),
	};
	if (!trigger_has_place(crash->trigger))
		return;
	stacks_listen(stacks, (struct stack_listener){ add_call, .context = crash });
	pass_add(pass, (struct analysis){ TRACE_EVENTS, before_stacks, crash, .order = -1 });
	pass_add(pass, (struct analysis){ BIT(EVENT_EXCEPTION), after_stacks, crash, .order = 1 });
	if (crash->trigger->kind == TRIGGER_DURATION && crash->trigger->chain.count)
		breakdowns_watch(breakdowns, stacks, NULL, crash->trigger->function);
}

/* A thread that crashes runs no further. After a probe, it runs one instruction before it stops. */
static bool ends_at_trigger(const struct thread_history *history, const struct trigger *trigger)
{
	return history->exception && (trigger->kind != TRIGGER_CRASH || !history->ranges_since);
}

/* Prefer a thread that stopped at a fault: the others are killed wherever they happen to be. */
static bool is_likelier(const struct thread_history *history, const struct thread_history *best)
{
	return history->is_fault != best->is_fault ? history->is_fault :
						     history->exception > best->exception;
}

static struct thread_history *choose_history(const struct crash *crash)
{
	struct thread_history *history, *best = NULL;

	table_for_each(history, &crash->histories)
		if (ends_at_trigger(history, crash->trigger) &&
		    (!best || is_likelier(history, best)))
			best = history;
	return best;
}

static size_t pass_address(const struct trigger *trigger, size_t next, u64 address)
{
	for (size_t at = next; at < min(next + CHAIN_SLACK, trigger->chain.count); at++)
		if (trigger->chain.at[at] == address)
			return at + 1;
	return next;
}

/* The index of the first address of the chain that the traced frames do not account for. */
static size_t align_chain(const struct trigger *trigger, const struct thread_history *history)
{
	size_t next = 1;

	for (size_t i = 1; i < history->frames.count; i++) {
		const struct crash_frame *frame = &history->frames.at[i];

		for (u64 n = 0; n < frame->repeats; n++)
			next = pass_address(trigger, next, frame->place.address);
	}
	return next;
}

/* The stack may be corrupt, so stop at the first address that does not follow a call. */
static void add_chain(struct crash *crash, const struct code *code, size_t first)
{
	const struct trigger *trigger = crash->trigger;

	for (size_t i = first; i < trigger->chain.count; i++) {
		u64 address = trigger->chain.at[i];
		/* The user part of a kernel's chain begins with a PC. */
		bool returns = i && (address_is_kernel(address) ||
				     !address_is_kernel(trigger->chain.at[i - 1]));

		if (returns && !code_follows_call(code, address))
			break;
		push_frame(&crash->frames, address, returns, false, ENTRY_UNSEEN);
		vec_last(&crash->frames)->place = frame_place(code, address, returns);
	}
}

static void add_last_branches(struct crash *crash, const struct thread_history *history)
{
	u64 count = history->last_count;

	for (u64 i = count - min(count, CRASH_BRANCHES); i < count; i++) {
		struct crash_branch branch = history->last[i % CRASH_BRANCHES];

		branch.from = code_locate(&history->code, branch.from.address, NULL);
		branch.to = code_locate(&history->code, branch.to.address, NULL);
		vec_push(&crash->branches, branch);
	}
}

static void add_last_calls(struct crash *crash, const struct thread_history *history)
{
	vec_for_each(call, &history->last_calls) {
		struct crash_branch branch = call->branch;

		branch.from = frame_place(&history->code, branch.from.address, true);
		branch.to = code_locate(&history->code, branch.to.address, NULL);
		vec_push(&crash->calls, branch);
	}
}

static bool ends_at_program_start(const struct crash *crash)
{
	const struct location *place = &vec_last(&crash->frames)->place;

	return place->symbol &&
	       stack_functions_is_entry_point(&crash->stacks->calls.stack_functions, place->image,
					      place->symbol->start);
}

static void fill_from_history(struct crash *crash, const struct thread_history *history)
{
	crash->reached = true;
	crash->guessed = crash->tid == NO_TID && crash->histories.entries.count > 1;
	crash->ran_on =
		crash->trigger->runs_on ? !crash->firing.certain : history->ranges_since > 1;
	crash->switched = history->switched;
	crash->stack = history->stack;
	crash->instructions = history->instructions;
	crash->tid = history->tid;
	crash->thread = history->thread;
	crash->timed = code_locate(&history->code, crash->trigger->function, NULL);
	vec_append(&crash->frames, history->frames.at, history->frames.count);
	vec_for_each(frame, &crash->frames)
		frame->place = frame_place(&history->code, frame->place.address, frame->returns);
	if (!crash->ran_on && !ends_at_program_start(crash))
		add_chain(crash, &history->code, align_chain(crash->trigger, history));
	add_last_calls(crash, history);
	add_last_branches(crash, history);
}

static struct thread_view final_view(const struct input *input)
{
	return machine_view(input->machine, input->trigger.tid, machine_epoch(input->machine));
}

static void fill_from_chain(struct crash *crash)
{
	struct thread_view view = final_view(crash->input);
	struct code code = { .spaces = { view.user, view.kernel }, .aarch64 = true };

	crash->thread = view.thread;
	crash->timed = code_locate(&code, crash->trigger->function, NULL);
	add_chain(crash, &code, 0);
}

void crash_finish(struct crash *crash)
{
	struct thread_history *history = choose_history(crash);

	/* The window may hold none of the thread's user code. */
	if (history && !history->code.spaces[0])
		history->code.spaces[0] = final_view(crash->input).user;
	if (history)
		fill_from_history(crash, history);
	else
		fill_from_chain(crash);
	crash->complete = crash->frames.count && ends_at_program_start(crash);
}

const struct breakdown *crash_slow_call(const struct crash *crash)
{
	return crash->reached ? breakdown_at(crash->breakdowns, crash->stack, crash->instructions) :
				NULL;
}

struct location crash_site(const struct input *input)
{
	const struct trigger *trigger = &input->trigger;
	struct thread_view view;

	if (trigger->kind != TRIGGER_CRASH || !trigger->chain.count)
		return (struct location){ 0 };
	view = final_view(input);
	return code_locate(&(struct code){ .spaces = { view.user } }, trigger->chain.at[0], NULL);
}

void crash_free(struct crash *crash)
{
	struct thread_history *history;

	table_for_each(history, &crash->histories) {
		vec_free(&history->frames);
		vec_free(&history->calls);
		vec_free(&history->last_calls);
	}
	table_clear(&crash->histories);
	branches_free(&crash->finder);
	vec_free(&crash->frames);
	vec_free(&crash->branches);
	vec_free(&crash->calls);
}
