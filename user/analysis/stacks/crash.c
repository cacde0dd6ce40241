// SPDX-License-Identifier: MIT
/*
 * The trace gives the frames that were entered in the window, whatever has become of the stack's
 * memory, and the one that they were called from. Those beyond can come only from the frame
 * pointers that the recorder walked, which skip a function that keeps none.
 */
#include "analysis/stacks/crash.h"

#include "image/elf.h"

#define INSN_SIZE 4
/*
 * A trace unit gives no bits of an address below an instruction's alignment, and those above the
 * smallest address space need not be right if the address is garbage.
 */
#define TRACED_ADDRESS_BITS (BIT(48) - INSN_SIZE)
/* A signal's frame adds return addresses that the trace has no frame for. */
#define CHAIN_SLACK 3

struct trail_branch {
	enum branch_kind kind;
	u64 from, to;
	u64 repeats;
};

/* What one thread did last. */
struct trail {
	s32 tid;
	const struct thread *thread;
	u64 losses; /* that @branches take account of */
	struct trail_branch branches[CRASH_BRANCHES];
	u64 branch_count;

	/* As of its last exception that may be the trigger's. */
	u64 exception; /* its number among all threads', from 1 */
	bool is_fault, switched;
	const struct stack_thread *stack;
	u64 instructions, ranges_since;
	struct code code;
	crash_frames frames;
	struct trail_branch last[CRASH_BRANCHES];
	u64 last_count;
};

bool trigger_has_place(const struct trigger *trigger)
{
	return trigger->kind == TRIGGER_CRASH || trigger->kind == TRIGGER_ENTRY ||
	       trigger->kind == TRIGGER_DURATION;
}

static struct crash_place place_at(const struct code *code, u64 address, bool returns)
{
	const struct mapping *mapping = code_mapping(code, address - returns, NULL);
	struct crash_place place = { .address = address, .returns = returns };

	if (mapping) {
		place.image = mapping->image;
		place.offset = mapping_offset(mapping, address);
		place.symbol = symbols_find(place.image, place.offset - returns);
	}
	return place;
}

/* NULL unless what runs on @track may be the trigger's thread, in user space. */
static struct trail *trail_of(struct crash *crash, const struct track *track)
{
	const struct trigger *trigger = crash->trigger;
	const struct runner *runner = &track->runner;
	struct trail *trail;

	if (runner->el || !runner->thread || runner->thread->pid != trigger->pid ||
	    (trigger->tid != NO_TID && runner->tid != trigger->tid))
		return NULL;
	trail = table_get(&crash->trails, &runner->tid);
	trail->thread = runner->thread;
	return trail;
}

/* Interrupts and page faults are not the program's doing. */
static bool is_own_branch(enum branch_kind kind)
{
	return kind == BRANCH_CALL || kind == BRANCH_RETURN || kind == BRANCH_CONDITIONAL ||
	       kind == BRANCH_JUMP || kind == BRANCH_SYSCALL;
}

/* The list has no holes: it starts again after a gap. */
static void note_losses(const struct crash *crash, struct trail *trail)
{
	if (trail->losses != crash->losses)
		trail->branch_count = 0;
	trail->losses = crash->losses;
}

static void add_branch(void *context, const struct branch *branch)
{
	struct trail *trail = is_own_branch(branch->kind) ? trail_of(context, branch->track) : NULL;
	struct trail_branch *last;

	if (!trail)
		return;
	note_losses(context, trail);
	last = &trail->branches[(trail->branch_count - 1) % CRASH_BRANCHES];
	if (trail->branch_count && last->from == branch->from && last->to == branch->to)
		last->repeats++;
	else
		trail->branches[trail->branch_count++ % CRASH_BRANCHES] =
			(struct trail_branch){ branch->kind, branch->from, branch->to, 1 };
}

void crash_init(struct crash *crash, const struct input *input, struct stacks *stacks)
{
	*crash = (struct crash){
		.trigger = &input->trigger,
		.tid = input->trigger.tid,
		.machine = input->machine,
		.stacks = stacks,
		.finder = { .emit = add_branch, .context = crash },
		.trails = TABLE(struct trail, tid),
	};
}

static void push_frame(crash_frames *frames, struct crash_place place, bool traced,
		       enum frame_entry entry)
{
	struct crash_frame *last = frames->count ? vec_last(frames) : NULL;

	if (last && last->place.address == place.address && last->place.returns == place.returns &&
	    last->traced == traced && last->entry == entry)
		last->repeats++;
	else
		vec_push(frames, (struct crash_frame){ place, 1, traced, entry });
}

/* Only the addresses: they get their names if this turns out to be the last such exception. */
static void copy_frames(struct trail *trail, const frames_t *frames)
{
	bool returns = trail->frames.count;

	for (size_t i = frames->count; i--;) {
		const struct frame *frame = &frames->at[i];

		push_frame(&trail->frames,
			   (struct crash_place){ frame->resume, .returns = returns }, true,
			   frame->entry);
		returns = frame->entry == ENTRY_CALL || frame->entry == ENTRY_JUMP;
	}
}

/* Where the thread was at an exception. Only the recorder knows all of a garbage address. */
static u64 exception_pc(const struct trigger *trigger, const struct event *event)
{
	bool same = trigger->chain.count && event->track->runner.code.aarch64 &&
		    !((trigger->chain.at[0] ^ event->value) & TRACED_ADDRESS_BITS);

	return same ? trigger->chain.at[0] : event->value;
}

static bool may_be_trigger(const struct trigger *trigger, const struct event *event)
{
	u64 pc = trigger->chain.count ? trigger->chain.at[0] : event->value;

	/* A system call that a signal interrupts is wound back, to be made again. */
	return exception_pc(trigger, event) == pc ||
	       (event->exception_class == EXCEPTION_IS_CALL && event->value == pc + INSN_SIZE &&
		trigger->kind == TRIGGER_CRASH);
}

static void note_exception(struct crash *crash, struct trail *trail, const struct event *event)
{
	struct trail_branch *last;

	note_losses(crash, trail);
	trail->exception = ++crash->exceptions;
	trail->is_fault = event->exception_class == EXCEPTION_IS_FAULT;
	trail->stack = stacks_thread(crash->stacks, &event->track->runner);
	trail->instructions = trail->stack->instructions;
	trail->switched = trail->stack->resumption || vec_last(&trail->stack->frames)->resumed;
	trail->ranges_since = 0;
	trail->code = event->track->runner.code;
	trail->frames.count = 0;
	memcpy(trail->last, trail->branches, sizeof(trail->last));
	trail->last_count = trail->branch_count;
	last = &trail->last[(trail->last_count - 1) % CRASH_BRANCHES];
	if (last->to == event->value)
		last->to = exception_pc(crash->trigger, event);
}

/* Whether a return or an indirect jump has led to @pc, where no instruction can be. */
static bool leaves_for_nowhere(const struct stack_thread *thread, const struct event *event, u64 pc)
{
	const struct code *code = &event->track->runner.code;
	struct insn insn;

	return thread && thread->frames.count &&
	       (thread->step == STEP_RETURN || thread->step == STEP_INDIRECT_JUMP) &&
	       (pc != event->value || !code_insn(code, pc, &insn));
}

static void add_exception(struct crash *crash, struct trail *trail, const struct event *event)
{
	const struct stack_thread *thread = stacks_thread(crash->stacks, &event->track->runner);
	u64 pc = exception_pc(crash->trigger, event);

	/* The stacks will take this for a change of stack, but the old one is what was smashed. */
	if (leaves_for_nowhere(thread, event, pc)) {
		note_exception(crash, trail, event);
		push_frame(&trail->frames, (struct crash_place){ .address = pc }, true,
			   thread->step == STEP_RETURN ? ENTRY_UNSEEN : ENTRY_JUMP);
		copy_frames(trail, &thread->frames);
		stacks_add(crash->stacks, event);
		return;
	}
	stacks_add(crash->stacks, event);
	thread = stacks_thread(crash->stacks, &event->track->runner);
	if (thread && thread->frames.count && vec_last(&thread->frames)->resume == event->value) {
		note_exception(crash, trail, event);
		copy_frames(trail, &thread->frames);
		trail->frames.at->place.address = pc;
	}
}

void crash_add(void *context, const struct event *event)
{
	struct crash *crash = context;
	struct trail *trail = event->track ? trail_of(crash, event->track) : NULL;

	branches_add(&crash->finder, event);
	crash->has_kernel |= event->kind == EVENT_RANGE && event->track->runner.el;
	if (trail && event->kind == EVENT_EXCEPTION && may_be_trigger(crash->trigger, event)) {
		add_exception(crash, trail, event);
		return;
	}
	stacks_add(crash->stacks, event);
	if (event->kind == EVENT_GAP && (trail || !event->gap->has_address))
		crash->losses++;
	else if (trail && event->kind == EVENT_RANGE)
		trail->ranges_since++;
}

/* A thread that crashes runs no more. A probe's goes on for one instruction before it is held. */
static bool ends_at_trigger(const struct trail *trail, const struct trigger *trigger)
{
	return trail->exception && (trigger->kind != TRIGGER_CRASH || !trail->ranges_since);
}

/* The kernel kills the other threads wherever they are, which is seldom at a fault. */
static bool is_likelier(const struct trail *trail, const struct trail *best)
{
	return trail->is_fault != best->is_fault ? trail->is_fault :
						   trail->exception > best->exception;
}

static const struct trail *choose_trail(const struct crash *crash)
{
	const struct trail *trail, *best = NULL;

	table_for_each(trail, &crash->trails)
		if (ends_at_trigger(trail, crash->trigger) && (!best || is_likelier(trail, best)))
			best = trail;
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
static size_t align_chain(const struct trigger *trigger, const struct trail *trail)
{
	size_t next = 1;

	for (size_t i = 1; i < trail->frames.count; i++) {
		const struct crash_frame *frame = &trail->frames.at[i];

		for (u64 n = 0; n < frame->repeats; n++)
			next = pass_address(trigger, next, frame->place.address);
	}
	return next;
}

/* The stack may be what went wrong, so the chain ends at an address that no call returns to. */
static void add_chain(struct crash *crash, const struct code *code, size_t first)
{
	const struct trigger *trigger = crash->trigger;

	for (size_t i = first; i < trigger->chain.count; i++) {
		if (i && !code_follows_call(code, trigger->chain.at[i]))
			break;
		push_frame(&crash->frames, place_at(code, trigger->chain.at[i], i), false,
			   ENTRY_UNSEEN);
	}
}

static void add_last_branches(struct crash *crash, const struct trail *trail)
{
	u64 count = trail->last_count;

	for (u64 i = count - min(count, CRASH_BRANCHES); i < count; i++) {
		const struct trail_branch *branch = &trail->last[i % CRASH_BRANCHES];

		vec_push(&crash->branches,
			 (struct crash_branch){
				 branch->kind, place_at(&trail->code, branch->from, false),
				 place_at(&trail->code, branch->to, false), branch->repeats });
	}
}

static bool is_program_start(const struct crash_place *place)
{
	struct elf_layout layout;
	struct error ignored;
	u64 entry;
	bool is = place->symbol && !elf_layout_read(&layout, place->image, &ignored);

	if (!is)
		return false;
	is = elf_layout_offset(&layout, layout.entry, &entry) && entry == place->symbol->start;
	elf_layout_free(&layout);
	return is;
}

static void tell_of_trail(struct crash *crash, const struct trail *trail)
{
	crash->reached = true;
	crash->guessed = crash->tid == NO_TID && crash->trails.entries.count > 1;
	crash->ran_on = trail->ranges_since > 1;
	crash->switched = trail->switched;
	crash->stack = trail->stack;
	crash->instructions = trail->instructions;
	crash->tid = trail->tid;
	crash->thread = trail->thread;
	vec_append(&crash->frames, trail->frames.at, trail->frames.count);
	vec_for_each(frame, &crash->frames)
		frame->place = place_at(&trail->code, frame->place.address, frame->place.returns);
	if (!crash->ran_on && !is_program_start(&vec_last(&crash->frames)->place))
		add_chain(crash, &trail->code, align_chain(crash->trigger, trail));
	add_last_branches(crash, trail);
}

static void tell_of_chain(struct crash *crash)
{
	struct thread_view view =
		machine_view(crash->machine, crash->tid, machine_epoch(crash->machine));

	crash->thread = view.thread;
	add_chain(crash, &(struct code){ .spaces = { view.user }, .aarch64 = true }, 0);
}

void crash_finish(struct crash *crash)
{
	const struct trail *trail = choose_trail(crash);

	if (trail)
		tell_of_trail(crash, trail);
	else
		tell_of_chain(crash);
	crash->complete = crash->frames.count && is_program_start(&vec_last(&crash->frames)->place);
}

const struct breakdown *crash_slow_call(const struct crash *crash,
					const struct breakdowns *breakdowns)
{
	return crash->reached ? breakdown_at(breakdowns, crash->stack, crash->instructions) : NULL;
}

struct crash_place crash_site(const struct input *input)
{
	const struct trigger *trigger = &input->trigger;
	struct thread_view view;

	if (trigger->kind != TRIGGER_CRASH || !trigger->chain.count)
		return (struct crash_place){ 0 };
	view = machine_view(input->machine, trigger->tid, machine_epoch(input->machine));
	return place_at(&(struct code){ .spaces = { view.user } }, trigger->chain.at[0], false);
}

void crash_free(struct crash *crash)
{
	struct trail *trail;

	table_for_each(trail, &crash->trails)
		vec_free(&trail->frames);
	table_clear(&crash->trails);
	branches_free(&crash->finder);
	vec_free(&crash->frames);
	vec_free(&crash->branches);
}
