// SPDX-License-Identifier: MIT
#include "analysis/branches.h"

#define T32_LOOK_BACK 64

static const char *const kind_names[BRANCH_KIND_COUNT] = {
	[BRANCH_CALL] = "call",
	[BRANCH_RETURN] = "return",
	[BRANCH_CONDITIONAL] = "jcc",
	[BRANCH_JUMP] = "jmp",
	[BRANCH_SYSCALL] = "syscall",
	[BRANCH_SYSCALL_RETURN] = "sysret",
	[BRANCH_FAULT] = "int",
	[BRANCH_INTERRUPT] = "hw-int",
	[BRANCH_EXCEPTION_RETURN] = "iret",
	[BRANCH_TRACE_BEGIN] = "trace-begin",
	[BRANCH_TRACE_END] = "trace-end",
};

const char *branch_kind_name(enum branch_kind kind)
{
	return kind_names[kind];
}

struct branch_state {
	bool begun;  /* a trace-begin has had no end yet */
	bool placed; /* trace has not begun, but @to is the address where it will */
	u64 last;    /* the last instruction that ran */
	bool last_is_svc;

	/* A branch or exception whose target is not known yet. */
	bool pending, has_target, has_context;
	enum branch_kind kind;
	u64 to; /* includes the THUMB bit */
	struct track origin;
};

struct step {
	const struct branches *branches;
	struct branch_state *state;
	const struct track *track;
};

static void emit(const struct step *step, const struct track *origin, enum branch_kind kind,
		 u64 from, u64 to)
{
	struct branch branch = { kind, from, to & ~THUMB, origin, &step->track->runner.code };

	step->branches->emit(step->branches->context, &branch);
}

/*
 * T32 cannot be decoded backwards. But a halfword that cannot start a 32-bit instruction must be
 * the end of an instruction, and the halfwords after it that can start one pair up into 32-bit
 * instructions. So the parity of their number tells whether @address is in the middle of one.
 */
static bool is_second_halfword(const struct code *code, u64 address)
{
	bool second = false;
	u8 half[2];

	for (int i = 1; i <= T32_LOOK_BACK; i++, second = !second)
		if (code_read(code, address - i * sizeof(half), half, sizeof(half)) <
			    sizeof(half) ||
		    insn_size(ISA_T32, half) == sizeof(half))
			break;
	return second;
}

static bool follows_svc(const struct code *code, u64 pc)
{
	unsigned int size = pc & THUMB ? 2 : 4;
	struct insn insn;

	return code_insn(code, pc - size, &insn) && insn.kind == INSN_SYSCALL &&
	       insn.size == size && !(pc & THUMB && is_second_halfword(code, (pc & ~THUMB) - size));
}

static bool is_exception(enum branch_kind kind)
{
	return kind == BRANCH_SYSCALL || kind == BRANCH_FAULT || kind == BRANCH_INTERRUPT;
}

static void resolve(const struct step *step)
{
	struct branch_state *state = step->state;
	enum branch_kind kind = state->kind;

	state->pending = false;
	if (!state->has_target) {
		state->begun = false;
		emit(step, &state->origin, is_exception(kind) ? kind : BRANCH_TRACE_END,
		     state->last, 0);
		return;
	}
	/* Look at the code, since nesting and gaps prevent matching a return to its entry. */
	if (kind == BRANCH_EXCEPTION_RETURN && follows_svc(&step->track->runner.code, state->to))
		kind = BRANCH_SYSCALL_RETURN;
	emit(step, &state->origin, kind, state->last, state->to);
}

static void await_target(const struct step *step, enum branch_kind kind)
{
	struct branch_state *state = step->state;

	state->pending = true;
	state->has_target = state->has_context = false;
	state->kind = kind;
	state->origin = *step->track;
}

static void begin(const struct step *step, u64 pc)
{
	emit(step, step->track, BRANCH_TRACE_BEGIN, 0, pc);
	step->state->begun = true;
	step->state->placed = step->state->last_is_svc = false;
	step->state->last = pc & ~THUMB;
}

/* @block ends with a branch. */
static enum branch_kind kind_of(const struct block *block)
{
	static const u8 kinds[][2] = {
		[INSN_JUMP] = { BRANCH_JUMP, BRANCH_CONDITIONAL },
		[INSN_CALL] = { BRANCH_CALL, BRANCH_CALL },
		[INSN_RETURN] = { BRANCH_RETURN, BRANCH_RETURN },
		[INSN_EXCEPTION_RETURN] = { BRANCH_EXCEPTION_RETURN, BRANCH_EXCEPTION_RETURN },
	};

	return kinds[block->kind][block->conditional & !block->indirect];
}

static inline void add_range(const struct step *step, const struct block *block, bool taken)
{
	struct branch_state *state = step->state;

	if (unlikely(state->pending))
		resolve(step);
	if (unlikely(!state->begun))
		begin(step, block->pc);
	state->last = block_last(block);
	state->last_is_svc = block->kind == INSN_SYSCALL;
	if (!taken || !block->branch)
		return;
	if (block->indirect)
		await_target(step, kind_of(block));
	else
		emit(step, step->track, kind_of(block), state->last, block_successor(block, true));
}

/* Between the first and the last, only taken branches matter. They are found without branching. */
static void add_run(const struct step *step, struct block_run run)
{
	const struct block *taken[RUN_MAX];
	size_t count = 0;

	if (unlikely(step->state->pending))
		resolve(step);
	if (unlikely(!step->state->begun))
		begin(step, run.block->pc);
	for (; run.count > 1; block_run_advance(&run)) {
		taken[count] = run.block;
		count += run.atoms & run.block->branch;
	}
	for (size_t i = 0; i < count; i++)
		emit(step, step->track, kind_of(taken[i]), block_last(taken[i]),
		     block_successor(taken[i], true));
	add_range(step, run.block, run.atoms & 1);
}

static void add_exception(const struct step *step, const struct event *event)
{
	struct branch_state *state = step->state;
	bool call = event->exception_class == EXCEPTION_IS_CALL;

	if (state->pending)
		resolve(step);
	if (!state->begun && state->placed)
		begin(step, state->to);
	if (!state->begun)
		return;
	/* PTM gives no range for the instructions since the last waypoint, only where they end. */
	if (call && !state->last_is_svc && follows_svc(&step->track->runner.code, event->value)) {
		state->last = (event->value & ~THUMB) - (event->value & THUMB ? 2 : 4);
		state->last_is_svc = true;
	}
	if (call && state->last_is_svc)
		await_target(step, BRANCH_SYSCALL);
	else if (event->exception_class == EXCEPTION_IS_INTERRUPT)
		await_target(step, BRANCH_INTERRUPT);
	else
		await_target(step, BRANCH_FAULT);
	state->last_is_svc = false;
}

static void add_target(const struct step *step, u64 pc)
{
	struct branch_state *state = step->state;

	if (state->pending && state->has_target)
		resolve(step);
	state->to = pc;
	state->has_target = true;
	state->placed = !state->begun;
	/* After an exception return, the new context may be reported after the address. */
	if (state->pending && (state->kind != BRANCH_EXCEPTION_RETURN || state->has_context))
		resolve(step);
}

static void end(const struct step *step)
{
	struct branch_state *state = step->state;

	if (state->pending)
		resolve(step);
	if (state->begun)
		emit(step, step->track, BRANCH_TRACE_END, state->last, 0);
	state->begun = state->placed = false;
}

void branches_add(void *context, const struct event *event)
{
	struct branches *branches = context;
	struct step step = { branches, NULL, event->track };

	if (!event->track)
		return;
	step.state = vec_grow_to(&branches->states, event->track->index);

	switch (event->kind) {
	case EVENT_RANGE:
		if (!event->suspect)
			add_range(&step, event->block, event->taken);
		break;
	case EVENT_RUN:
		add_run(&step, (struct block_run){ event->block, event->value, event->number });
		break;
	case EVENT_TARGET:
		add_target(&step, event->value);
		break;
	case EVENT_EXCEPTION:
		add_exception(&step, event);
		break;
	case EVENT_EXCEPTION_RETURN:
		if (step.state->pending && !is_exception(step.state->kind))
			step.state->kind = BRANCH_EXCEPTION_RETURN;
		break;
	case EVENT_STOP:
	case EVENT_GAP:
		end(&step);
		break;
	default:
		step.state->has_context |= event->kind == EVENT_CONTEXT;
		if (step.state->pending && step.state->has_target)
			resolve(&step);
	}
}

void branches_free(struct branches *branches)
{
	vec_free(&branches->states);
}
