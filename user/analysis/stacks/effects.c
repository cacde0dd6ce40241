// SPDX-License-Identifier: MIT
#include "analysis/stacks/effects.h"

#include "analysis/stacks/runs.h"

#define TRANSITIONS_MAX BIT(32 - OP_TRANSITION_SHIFT)
#define LONG_OPS_MAX (4 * MIB)

_Static_assert(sizeof(struct effect) == PATH_NOTE_SIZE, "an effect is kept in its path's note");

struct transition_number {
	const struct space *spaces[2];
	u64 resume, target, step;
	u32 number; /* from 1 */
};

/* The note of path number zero describes the others. */
struct notes_header {
	u32 epoch;
	u32 highest; /* of the paths whose effect is known */
};

struct effects *effects_new(void)
{
	struct effects *effects = xnew(struct effects);

	effects->transitions = huge_alloc(TRANSITIONS_MAX * sizeof(*effects->transitions));
	effects->numbers = TABLE(struct transition_number, step);
	return effects;
}

void effects_free(struct effects *effects)
{
	if (!effects)
		return;
	huge_free(effects->transitions, TRANSITIONS_MAX * sizeof(*effects->transitions));
	table_clear(&effects->numbers);
	vec_free(&effects->long_ops);
	free(effects);
}

struct effect *effects_of(struct effects *effects, const struct paths *paths, size_t count)
{
	struct notes_header *header = paths->notes;

	if (unlikely(effects->numbers.entries.count + count * PATH_BLOCKS_MAX >= TRANSITIONS_MAX ||
		     effects->long_ops.count > LONG_OPS_MAX)) {
		table_clear(&effects->numbers);
		effects->long_ops.count = 0;
		effects->epoch++;
	}
	if (unlikely(header->epoch != effects->epoch)) {
		memset(paths->notes, 0, (header->highest + 1) * sizeof(struct effect));
		header->epoch = effects->epoch;
	}
	return paths->notes;
}

static struct place *place_at(struct stacks *stacks, const struct code *code, u64 address)
{
	return stack_functions_place(&stacks->calls.stack_functions, code, address);
}

void transition_check(struct stacks *stacks, const struct code *code, struct transition *transition)
{
	const struct place *place = place_at(stacks, code, transition->to.address);
	struct stack_function *function = place->function;

	transition->checked = stacks->calls.stack_functions.unnamed_called + 1;
	if (!function || !(function->symbol || function->called))
		return;
	transition->to.function = function;
	transition->counted = !place_is_inside(place);
	transition->transient = role_is_transient(function->role);
	transition->enters = function->role < ROLE_GO_PREEMPTS && !function->watched;
}

/* Whether a frame at @from, which has no symbol, would be taken to include @to. */
static bool is_unnamed_neighbour(const struct place *from, const struct place *to)
{
	return !place_has_symbol(from) && !place_has_symbol(to) && from->image == to->image;
}

static u32 transition_number(struct stacks *stacks, const struct block *block, enum step step,
			     const struct place *from, const struct place *to)
{
	struct effects *effects = stacks->effects;
	struct transition_number *entry = table_get(
		&effects->numbers,
		&(struct transition_number){
			{ to->spaces[0], to->spaces[1] }, block_end(block), to->address, step, 0 });
	bool neighbour = is_unnamed_neighbour(from, to);
	struct transition *transition;

	if (entry->number)
		return entry->number;
	entry->number = effects->numbers.entries.count;
	transition = &effects->transitions[entry->number];
	*transition = (struct transition){
		.resume = block_end(block),
		.to = { to->address, to->low, to->high, to->bias, NULL },
		.step = step,
		.named = place_has_symbol(to),
		.within = neighbour && from->low == to->low,
		.leaps = step == STEP_INDIRECT_JUMP && !neighbour &&
			 (!place_has_symbol(to) || place_is_inside(to)),
	};
	transition_check(stacks, block->code, transition);
	return entry->number;
}

static bool is_unusual(const struct block *block, enum step step, const struct place *from,
		       const struct place *to)
{
	if (step == STEP_CALL || step == STEP_RETURN)
		return step == STEP_CALL && to->address == block_end(block);
	return step == STEP_EXCEPTION_RETURN ||
	       (step == STEP_ON && is_unnamed_neighbour(from, to)) ||
	       (place_has_symbol(from) && from->function->role == ROLE_PLT_HEAD);
}

/* Follows a path as run_follow() would, from a frame that has the addresses of @place. */
struct finder {
	struct stacks *stacks;
	struct place place;
	const struct transition *call; /* that of the last op, if it is a call */
	u64 caller_high;
	u32 length, count, exit;
	effect_op ops[PATH_BLOCKS_MAX];
};

/* Whether @transition ends the frame that the last op began. */
static bool ends_call(const struct finder *finder, const struct transition *transition)
{
	const struct transition *call = finder->call;

	if (!call || !call->enters || transition->step == STEP_CALL)
		return false;
	if (transition->step == STEP_RETURN)
		return transition->to.address == call->resume && call->resume < finder->caller_high;
	return call->transient && transition->enters &&
	       transition->to.function != call->to.function;
}

/* Returns false if the path is unusual. */
static bool take_block(struct finder *finder, const struct block *block, bool taken, u64 next,
		       bool last)
{
	const struct place *from = &finder->place, *to;
	enum step step = step_of(block, taken);
	const struct transition *transition;
	enum op_kind kind;
	u32 number;

	finder->length += block->instructions;
	if (block_end(block) > from->high)
		return false;
	if (next - from->low < from->high - from->low &&
	    (step == STEP_ON ||
	     ((step == STEP_JUMP || step == STEP_INDIRECT_JUMP) && place_has_symbol(from)))) {
		if (last)
			finder->exit =
				transition_number(finder->stacks, block, step, from,
						  place_at(finder->stacks, block->code, next));
		return true;
	}
	to = place_at(finder->stacks, block->code, next);
	if (is_unusual(block, step, from, to))
		return false;
	finder->exit = number = transition_number(finder->stacks, block, step, from, to);
	transition = &finder->stacks->effects->transitions[number];
	if (ends_call(finder, transition))
		finder->ops[finder->count - 1] += (OP_BRIEF_CALL - OP_CALL) << OP_KIND_SHIFT;
	kind = step == STEP_CALL ? OP_CALL : step == STEP_RETURN ? OP_RETURN : OP_JUMP;
	finder->ops[finder->count++] =
		number << OP_TRANSITION_SHIFT | kind << OP_KIND_SHIFT | finder->length;
	finder->call = kind == OP_CALL ? transition : NULL;
	finder->caller_high = from->high;
	finder->place = *to;
	return true;
}

static bool take_path(struct finder *finder, const struct path *path)
{
	const struct block *first = path->runs->block;

	finder->place = *place_at(finder->stacks, first->code, block_start(first));
	for (u32 i = 0; i < path->run_count; i++) {
		struct block_run run = path->runs[i];
		u64 next = path_run_target(path, i);

		do {
			bool taken = run.atoms & 1;
			u64 target = run.count > 1 ? run.block->next[taken]->pc : next;

			if (!take_block(finder, run.block, taken, target & ~THUMB,
					run.count == 1 && i + 1 == path->run_count))
				return false;
		} while (block_run_advance(&run));
	}
	return true;
}

void effect_find(struct stacks *stacks, const struct paths *paths, u32 number)
{
	struct effect *effect = (struct effect *)paths->notes + number;
	struct notes_header *header = paths->notes;
	struct effects *effects = stacks->effects;
	struct finder finder = { .stacks = stacks };

	if (!take_path(&finder, paths->all[number])) {
		finder.ops[0] = UNUSUAL_PATH;
		finder.count = 1;
	}
	header->highest = max(header->highest, number);
	effect->size = finder.count + 1;
	effect->exit = finder.exit;
	if (finder.count <= EFFECT_OPS) {
		memcpy(effect->ops, finder.ops, finder.count * sizeof(*finder.ops));
		return;
	}
	effect->ops[0] = effects->long_ops.count;
	vec_append(&effects->long_ops, finder.ops, finder.count);
}
