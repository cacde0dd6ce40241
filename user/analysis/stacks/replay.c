// SPDX-License-Identifier: MIT
#include "analysis/stacks/replay.h"

#include "analysis/stacks/effects.h"
#include "analysis/stacks/steps.h"

#define CHUNK_PATHS 64
#define CHUNK_OPS 256
#define OPS_AHEAD 4 /* for prefetching */
#define CHUNK_OPS_ROOM (CHUNK_OPS + PATH_BLOCKS_MAX + 1 + 2 * OPS_AHEAD)
#define ORIGIN_PATH_SHIFT 24

/*
 * The ops of some paths in one array. Copying them needs no branch, so the paths that have none
 * cost little, and the loop that applies them has one unpredictable branch for each op.
 */
struct replay {
	struct progress *progress;
	const struct paths *paths;
	const struct code *code;
	bool only_muted; /* the paths that are in the selection must be followed block by block */

	const path_ref *refs;
	u32 path_count, op_count;
	u32 spent; /* how many of the chunk's instructions the thread has run */
	effect_op ops[CHUNK_OPS_ROOM];
	/* For each op: its path's index, above the chunk's instructions before that path. */
	u32 origins[CHUNK_OPS_ROOM];
};

static inline u32 op_position(const struct replay *replay, u32 op)
{
	return (replay->origins[op] & (BIT(ORIGIN_PATH_SHIFT) - 1)) + path_length(replay->ops[op]);
}

static inline u32 op_path(const struct replay *replay, u32 op)
{
	return replay->origins[op] >> ORIGIN_PATH_SHIFT;
}

static __attribute__((noinline)) u32 add_unusual_ops(struct replay *replay, u32 number, u32 count,
						     u32 origin)
{
	const struct effect *effect = (const struct effect *)replay->paths->notes + number;
	struct stacks *stacks = replay->progress->stacks;
	const effect_op *ops;

	if (!effect->size)
		effect_find(stacks, replay->paths, number);
	ops = effect->size - 1 > EFFECT_OPS ? &stacks->effects->long_ops.at[effect->ops[0]] :
					      effect->ops;
	for (u32 i = 0; i < effect->size - 1U; i++, count++) {
		replay->ops[count] = ops[i];
		replay->origins[count] = origin;
	}
	return count;
}

/* A gap may follow the event, so the step at its very end has to wait for the next event. */
static void hold_last_step(struct replay *replay, u32 length)
{
	u32 count = replay->op_count;

	if (!count || op_position(replay, count - 1) < length)
		return;
	replay->op_count = --count;
	if (count && op_kind(replay->ops[count - 1]) == OP_BRIEF_CALL)
		replay->ops[count - 1] -= (OP_BRIEF_CALL - OP_CALL) << OP_KIND_SHIFT;
}

/* Makes a chunk of the first few of the @wanted paths at @refs. */
static void load_chunk(struct replay *replay, const path_ref *refs, size_t wanted)
{
	const struct effect *effects =
		effects_of(replay->progress->stacks->effects, replay->paths, CHUNK_PATHS);
	u32 count = 0, origin = 0;
	size_t i;

	for (i = 0; i < min(wanted, CHUNK_PATHS) && count < CHUNK_OPS; i++) {
		const struct effect *effect = &effects[path_number(refs[i])];

		__builtin_prefetch(&effects[path_number(refs[i + PATHS_READ_AHEAD])]);
		if (likely(effect->size - 1U <= EFFECT_OPS)) {
			memcpy(&replay->ops[count], effect, sizeof(*effect));
#pragma GCC unroll 8
			for (size_t j = 0; j <= EFFECT_OPS; j++)
				replay->origins[count + j] = origin;
			count += effect->size - 1;
		} else {
			count = add_unusual_ops(replay, path_number(refs[i]), count, origin);
		}
		origin += BIT(ORIGIN_PATH_SHIFT) + path_length(refs[i]);
	}
	memset(&replay->ops[count + 1], 0, 2 * OPS_AHEAD * sizeof(*replay->ops));
	replay->refs = refs;
	replay->path_count = i;
	replay->op_count = count;
	replay->spent = 0;
	if (i == wanted)
		hold_last_step(replay, origin & (BIT(ORIGIN_PATH_SHIFT) - 1));
	/* A last op at the chunk's end stops the replay. */
	replay->ops[replay->op_count] = UNUSUAL_PATH;
	replay->origins[replay->op_count] = origin;
	memset(&replay->ops[replay->op_count + 1], 0, 2 * OPS_AHEAD * sizeof(*replay->ops));
}

/* Whether @frame is the one that effect_find() assumes at an address with these properties. */
static inline bool is_expected(const struct frame *frame, u64 low, u64 high, u64 bias,
			       const struct stack_function *named)
{
	return !((frame->low ^ low) | (frame->high ^ high) | (frame->bias ^ bias) | frame->sp) &&
	       (named ? frame->function == named : !frame->function->symbol);
}

static inline struct frame *chain_base(struct frame *frame)
{
	while (frame->entry == ENTRY_JUMP)
		frame--;
	return frame;
}

/* The ops never enter or leave the selection. @outside is that of the innermost frame. */
static inline bool is_ordinary_return(const struct frame *base, const struct transition *transition,
				      bool outside)
{
	const struct entrance *to = &transition->to;

	return base->entry == ENTRY_CALL && base[-1].resume == to->address &&
	       base[-1].outside == outside &&
	       is_expected(base - 1, to->low, to->high, to->bias,
			   transition->named ? to->function : NULL);
}

static bool is_ordinary_tail_call(const struct frame *top, const struct transition *transition)
{
	const struct frame *frame = top;

	for (; frame->function != transition->to.function; frame--)
		if (frame->entry != ENTRY_JUMP)
			return frame->entry == ENTRY_CALL &&
			       (top->transient ||
				(!transition->leaps && top - frame < TAIL_CALLS_MAX));
	return false;
}

static inline bool enters(const struct replay *replay, struct transition *transition)
{
	struct stacks *stacks = replay->progress->stacks;

	if (likely(transition->enters))
		return true;
	if (transition->checked != stacks->calls.stack_functions.unnamed_called + 1)
		transition_check(stacks, replay->code, transition);
	return transition->enters;
}

/* The state of apply_ops(), which is compiled for each value of the first three members. */
struct replayer {
	bool durations, muted;
	struct call_node *flat_top; /* as in frame.h */

	bool outside; /* as in the frames */
	struct replay *replay;
	const struct move *move;
	struct transition *transitions;
	struct frame *top;
	const struct frame *last; /* the deepest that there is room for */
	u32 op;
	u32 spent;
	/* At the start of the chunk: the event's instructions, and the time if that is not real. */
	u64 instructions, now;
};

static __always_inline struct transition *transition_of(const struct replayer *state, u32 ahead)
{
	return &state->transitions[state->replay->ops[state->op + ahead] >> OP_TRANSITION_SHIFT];
}

/* Runs @frame up to @position in the chunk. */
static __always_inline void spend(struct replayer *state, const struct frame *frame, u32 position)
{
	if (!state->muted)
		(state->flat_top ?: frame->node)->self += position - state->spent;
	state->spent = position;
	if (state->durations && !state->move->stacks->timed)
		state->move->thread->now = state->now + position;
	else if (state->durations && state->instructions + position)
		progress_pass_time(state->replay->progress, state->instructions + position);
}

/* Begins @frame as a callee of the innermost one. */
static __always_inline void begin(struct replayer *state, struct frame *frame,
				  struct transition *transition, enum frame_entry entry)
{
	struct stack_thread *thread = state->move->thread;
	struct call_node *node = transition->node;

	if (!state->flat_top || unlikely(!node || node->parent != state->flat_top ||
					 node->function != transition->to.function)) {
		node = frame_callee(&state->move->stacks->calls, state->top,
				    transition->to.function, state->flat_top);
		if (state->flat_top && transition->named)
			transition->node = node;
	}
	frame_init(frame, &transition->to, node, entry, state->durations ? thread->now : 0,
		   transition->counted, transition->transient, state->muted, state->flat_top);
	frame->outside = state->muted && state->outside;
	if (state->durations)
		thread->level++;
}

static __always_inline void end(const struct replayer *state, const struct frame *frame)
{
	if (state->durations)
		frame_end(state->move, frame, state->top, state->flat_top);
	else
		node_release(frame->node, state->flat_top);
}

static __always_inline void push(struct replayer *state, struct transition *transition,
				 enum frame_entry entry)
{
	begin(state, state->top + 1, transition, entry);
	state->top++;
}

static __always_inline void pop(struct replayer *state)
{
	const struct frame *frame = state->top--;

	end(state, frame);
}

/* Each of these returns false, and changes nothing, if the op is not an ordinary one. */
static __always_inline bool apply_return(struct replayer *state)
{
	const struct frame *base = chain_base(state->top);

	if (unlikely(!is_ordinary_return(base, transition_of(state, 0),
					 state->muted && state->outside)))
		return false;
	do
		pop(state);
	while (state->top >= base);
	return true;
}

static __always_inline bool apply_call(struct replayer *state)
{
	struct transition *transition = transition_of(state, 0);

	if (unlikely(!enters(state->replay, transition) || state->top == state->last))
		return false;
	state->top->resume = transition->resume;
	push(state, transition, ENTRY_CALL);
	return true;
}

/* It takes the next op too. The compiler can leave out most of the frame, which is not stored. */
static __always_inline bool apply_brief_call(struct replayer *state)
{
	struct transition *transition = transition_of(state, 0);
	struct frame frame;

	if (unlikely(state->top == state->last))
		return false;
	state->top->resume = transition->resume;
	begin(state, &frame, transition, ENTRY_CALL);
	spend(state, &frame, op_position(state->replay, ++state->op));
	end(state, &frame);
	if (op_kind(state->replay->ops[state->op]) == OP_JUMP)
		push(state, transition_of(state, 0), ENTRY_CALL);
	return true;
}

static __always_inline bool apply_jump(struct replayer *state)
{
	struct transition *transition = transition_of(state, 0);
	enum frame_entry entry = ENTRY_JUMP;

	if (state->replay->ops[state->op] == UNUSUAL_PATH)
		return false;
	if (!enters(state->replay, transition))
		return transition->within;
	if (unlikely(!is_ordinary_tail_call(state->top, transition) || state->top == state->last))
		return false;
	if (state->top->transient && unlikely(state->top->function->watched))
		return false;
	state->top->resume = transition->resume;
	if (state->top->transient) {
		entry = state->top->entry;
		pop(state);
	}
	push(state, transition, entry);
	return true;
}

static __always_inline bool apply_op(struct replayer *state)
{
	enum op_kind kind = op_kind(state->replay->ops[state->op]);

	__builtin_prefetch(transition_of(state, 2 * OPS_AHEAD));
	if (state->flat_top)
		__builtin_prefetch(transition_of(state, OPS_AHEAD)->node);
	if (kind == OP_RETURN)
		return apply_return(state);
	if (kind == OP_CALL)
		return apply_call(state);
	return kind == OP_BRIEF_CALL ? apply_brief_call(state) : apply_jump(state);
}

/* Applies the ops from number @op on. Returns that of the first one that is not ordinary. */
static __always_inline u32 apply_ops(struct replay *replay, u32 op, bool durations, bool muted,
				     struct call_node *flat_top)
{
	struct progress *progress = replay->progress;
	struct stack_thread *thread = progress->thread;
	frames_t *frames = &thread->frames;
	struct replayer state = {
		.durations = durations,
		.muted = muted,
		.flat_top = flat_top,
		.outside = vec_last(frames)->outside,
		.replay = replay,
		.move = &(struct move){ .stacks = progress->stacks, .thread = thread },
		.transitions = progress->stacks->effects->transitions,
		.top = vec_last(frames),
		.last = frames->at + min(frames->capacity, FRAMES_MAX) - 1,
		.op = op,
		.spent = replay->spent,
		.instructions = thread->instructions - replay->spent - progress->first,
		.now = thread->now - replay->spent,
	};

	do
		spend(&state, state.top, op_position(replay, state.op));
	while (apply_op(&state) && ++state.op);
	frames->count = state.top + 1 - frames->at;
	thread->instructions += state.spent - replay->spent;
	replay->spent = state.spent;
	return state.op;
}

/* Outside the selection, the thread's level and time need to be right only at the end. */
static __attribute__((noinline)) u32 apply_muted_ops(struct replay *replay, u32 op,
						     struct call_node *flat_top)
{
	struct progress *progress = replay->progress;
	struct stack_thread *thread = progress->thread;
	u64 depth = thread->frames.count, before = thread->instructions;

	op = flat_top ? apply_ops(replay, op, false, true, flat_top) :
			apply_ops(replay, op, false, true, NULL);
	thread->level += (s64)(thread->frames.count - depth);
	if (!progress->stacks->timed)
		thread->now += thread->instructions - before;
	else if (thread->instructions > progress->first)
		progress_pass_time(progress, thread->instructions - progress->first);
	frame_note_unselected(progress->stacks, thread, thread->instructions - before);
	return op;
}

static bool is_muted(const struct replay *replay)
{
	const struct stack_thread *thread = replay->progress->thread;

	return frame_is_muted(thread, vec_last(&thread->frames));
}

static __attribute__((noinline)) u32 apply_ops_in_mode(struct replay *replay, u32 op)
{
	const struct stacks *stacks = replay->progress->stacks;
	struct call_node *flat_top = flat_top_of(stacks, &replay->progress->thread->frames);

	if (is_muted(replay))
		return apply_muted_ops(replay, op, flat_top);
	if (flat_top && stacks->no_durations)
		return apply_ops(replay, op, false, false, flat_top);
	if (flat_top)
		return apply_ops(replay, op, true, false, flat_top);
	if (stacks->no_durations)
		return apply_ops(replay, op, false, false, NULL);
	return apply_ops(replay, op, true, false, NULL);
}

/* Follows a path block by block, apart from its first @skipped instructions. */
static void follow_path(struct replay *replay, path_ref ref, u32 skipped)
{
	const struct path *path = replay->paths->all[path_number(ref)];

	replay->spent += path_length(ref) - skipped;
	for (u32 i = 0; i < path->run_count; i++) {
		struct block_run run = path->runs[i];

		while (skipped && run.count) {
			skipped -= run.block->instructions;
			block_run_advance(&run);
		}
		if (run.count)
			run_follow(replay->progress, run);
	}
	replay->progress->thread->next = path->next & ~THUMB;
}

/* Follows the thread's step to the start of a path. Returns true if the path's effect applies. */
static bool enter_path(const struct replay *replay, u64 address)
{
	struct move move = { replay->progress->stacks, replay->progress->thread, replay->code,
			     address };
	const struct place *place;
	const struct frame *top;

	step_follow(&move);
	move.thread->step = STEP_ON;
	place = move_place(&move);
	top = move_top(&move);
	return is_expected(top, place->low, place->high, place->bias,
			   place_has_symbol(place) ? place->function : NULL) &&
	       top->function->image == place->image;
}

/* Leaves the thread as run_follow() would after the last block of @transition. */
static void stop_at(const struct replay *replay, u32 number)
{
	const struct transition *transition =
		&replay->progress->stacks->effects->transitions[number];
	struct stack_thread *thread = replay->progress->thread;

	vec_last(&thread->frames)->resume = transition->resume;
	thread->step = transition->step;
	thread->next = transition->to.address;
}

/* Follows the rest of the path in which @op has stopped the replay. */
static void follow_from_op(struct replay *replay, u32 op)
{
	effect_op stopped = replay->ops[op];

	if (stopped != UNUSUAL_PATH)
		stop_at(replay, stopped >> OP_TRANSITION_SHIFT);
	follow_path(replay, replay->refs[op_path(replay, op)], path_length(stopped));
}

/* @entered says that enter_path() is known to be true. Returns the same for the next chunk. */
static bool replay_chunk(struct replay *replay, bool entered)
{
	for (u32 path = 0, op = 0; path < replay->path_count; path++, entered = false) {
		while (op_path(replay, op) < path)
			op++;
		if (!entered && (!enter_path(replay, replay->progress->thread->next) ||
				 (replay->only_muted && !is_muted(replay)))) {
			follow_path(replay, replay->refs[path], 0);
			continue;
		}
		op = apply_ops_in_mode(replay, op);
		if (op == replay->op_count)
			return true;
		follow_from_op(replay, op);
		path = op_path(replay, op);
	}
	return false;
}

/* Other listeners need the thread's state at each call, which apply_ops() does not keep. */
static bool can_replay(const struct stacks *stacks)
{
	vec_for_each(listener, &stacks->listeners)
		if (listener->take_entry)
			return false;
	return !stacks->distinct;
}

void replay_paths(struct progress *progress, const struct event *event)
{
	const struct effect *effects = event->paths->notes;
	const path_ref *refs = event->path_refs;
	struct stacks *stacks = progress->stacks;
	struct replay replay;
	bool entered = false;

	replay.progress = progress;
	replay.paths = event->paths;
	replay.code = &event->track->runner.code;
	replay.spent = 0;
	replay.only_muted = !can_replay(stacks);
	if (replay.only_muted && !stacks->within.choice && !progress->thread->excluded) {
		for (size_t i = 0; i < event->number; i++)
			follow_path(&replay, refs[i], 0);
		return;
	}
	stacks->effects = stacks->effects ?: effects_new();
	progress->thread->next = event->value;
	for (size_t done = 0; done < event->number; done += replay.path_count) {
		load_chunk(&replay, refs + done, event->number - done);
		entered = replay_chunk(&replay, entered);
	}
	if (entered)
		stop_at(&replay, effects[path_number(refs[event->number - 1])].exit);
}
