// SPDX-License-Identifier: MIT
#include "support/walk.h"

#include "arch/arch.h"

#define T32 ((u64)1)
#define THREADS 3
#define FIRST_TID 100
#define UNIT_STACK_DEPTH 8
#define TYPE_CALL 0x02
#define TYPE_IRQ 0x0e

/* It forgets the oldest first. */
struct stack {
	u64 entries[32];
	unsigned int top, depth;
};

struct task {
	enum region_name region;
	u64 pc;
	struct stack calls;
};

struct walker {
	struct walk *walk;
	const struct walk_options *options;
	struct dice *dice;
	struct encoder *trace;

	struct task threads[THREADS], kernel, *task;
	unsigned int thread;
	u64 time;

	struct stack unit_stack;
	size_t synced_at;
	bool owes_context; /* since the last sync */
	ranges_t untaken;  /* held back, for a source address to stand for */
};

static void stack_push(struct stack *stack, u64 address, unsigned int limit)
{
	stack->entries[++stack->top % ARRAY_SIZE(stack->entries)] = address;
	stack->depth = min(stack->depth + 1, limit);
}

static u64 stack_top(const struct stack *stack)
{
	return stack->depth ? stack->entries[stack->top % ARRAY_SIZE(stack->entries)] : 0;
}

static u64 stack_pop(struct stack *stack)
{
	stack->depth--;
	return stack->entries[stack->top-- % ARRAY_SIZE(stack->entries)];
}

static u64 any_function(struct walker *w, enum region_name name)
{
	const struct region *region = walk_region(name);

	return region->functions
		.at[dice_roll(w->dice, w->options->functions) * 37 % region->functions.count];
}

static bool fetch(const struct walker *w, u64 pc, struct insn *insn)
{
	const struct region *exit = walk_region(REGION_EXIT);
	const struct region *region = pc >= exit->base ? exit : walk_region(w->task->region);
	enum isa isa = pc & T32 ? ISA_T32 : w->task->region == REGION_ARMHF ? ISA_A32 : ISA_A64;

	pc &= ~T32;
	return pc >= region->start && pc < region->end &&
	       insn_decode(isa, region->image->data + (pc - region->base), region->end - pc, pc,
			   insn);
}

/* Up to a waypoint, a system call or @limit instructions. False if the code ends first. */
static bool run(const struct walker *w, u32 limit, struct walked_range *range, struct insn *last)
{
	u64 pc = w->task->pc;
	unsigned int it_left = 0;

	*range = (struct walked_range){ pc & ~T32, pc & ~T32, 0, true, FIRST_TID + w->thread };
	*last = (struct insn){ 0 };
	while (range->instructions < limit && !last->waypoint && last->kind != INSN_SYSCALL) {
		if (!fetch(w, range->end | (pc & T32), last))
			return false;
		if (last->waypoint == WAYPOINT_WFX && !w->options->ete)
			last->waypoint = WAYPOINT_NONE;
		insn_apply_it(last, &it_left);
		range->end += last->size;
		range->instructions++;
	}
	return true;
}

static void send_context(struct walker *w)
{
	struct pe_context context = { FIRST_TID + w->thread, w->task == &w->kernel,
				      w->task->region != REGION_ARMHF };

	encode_context(w->trace, w->task->pc, &context);
	w->owes_context = false;
}

static void send_atom(struct walker *w, const struct walked_range *range)
{
	vec_push(&w->walk->ranges, *range);
	if (w->options->max_depth && dice_one_in(w->dice, 6))
		encode_mispredicted_atom(w->trace, range->taken);
	else
		encode_atom(w->trace, range->taken);
}

static void send_untaken(struct walker *w)
{
	vec_for_each(range, &w->untaken)
		send_atom(w, range);
	w->untaken.count = 0;
}

static void send_taken(struct walker *w, struct walked_range range, const struct insn *last)
{
	if (!w->untaken.count || last->waypoint != WAYPOINT_BRANCH) {
		send_untaken(w);
		send_atom(w, &range);
		return;
	}
	range.start = w->untaken.at[0].start;
	vec_for_each(held, &w->untaken)
		range.instructions += held->instructions;
	w->untaken.count = 0;
	vec_push(&w->walk->ranges, range);
	encode_source_address(w->trace, (range.end - last->size) | (w->task->pc & T32));
}

static void switch_thread(struct walker *w)
{
	w->thread = dice_roll(w->dice, THREADS);
	w->task = &w->threads[w->thread];
}

/* After code that was not traced. */
static void resume(struct walker *w)
{
	send_untaken(w);
	switch_thread(w);
	encode_trace_on(w->trace);
	w->unit_stack.depth = 0;
	send_context(w);
}

static void take_exception(struct walker *w, const struct walked_range *range, u8 type)
{
	send_untaken(w);
	if (w->owes_context)
		send_context(w);
	if (range->instructions)
		vec_push(&w->walk->ranges, *range);
	w->task->pc = range->end | (w->task->pc & T32);
	encode_exception(w->trace, type, w->task->pc);
	if (!w->options->kernel) {
		resume(w);
		return;
	}
	w->task = &w->kernel;
	w->task->pc = any_function(w, REGION_KERNEL);
	send_context(w);
}

static u64 choose_target(struct walker *w, const struct insn *branch)
{
	if (w->task == &w->kernel && dice_one_in(w->dice, 3))
		return walk_region(REGION_EXIT)->base;
	if (branch->kind == INSN_RETURN && w->task->calls.depth)
		return stack_pop(&w->task->calls);
	return any_function(w, w->task->region);
}

static void send_target(struct walker *w)
{
	if (w->owes_context)
		send_context(w);
	else if (w->options->return_stack && stack_top(&w->unit_stack) == w->task->pc)
		stack_pop(&w->unit_stack);
	else
		encode_address(w->trace, w->task->pc);
}

static void take_branch(struct walker *w, const struct insn *branch)
{
	if (branch->kind == INSN_CALL) {
		stack_push(&w->task->calls, w->task->pc, ARRAY_SIZE(w->task->calls.entries));
		stack_push(&w->unit_stack, w->task->pc, UNIT_STACK_DEPTH);
	}
	if (branch->kind == INSN_EXCEPTION_RETURN) {
		if (!w->options->ete)
			encode_exception_return(w->trace);
		switch_thread(w);
		send_context(w);
	} else if (branch->indirect) {
		w->task->pc = choose_target(w, branch);
		send_target(w);
	} else {
		w->task->pc = branch->target | (branch->target_isa == ISA_T32);
	}
}

static void take_waypoint(struct walker *w, struct walked_range range, const struct insn *last)
{
	/* Most branches have a habit, as in a real program. */
	if (last->conditional)
		range.taken = (range.end % 3 == 0) != dice_one_in(w->dice, 8);
	if (range.taken)
		send_taken(w, range, last);
	else if (w->untaken.count ||
		 (w->options->source_addresses && !w->owes_context && dice_one_in(w->dice, 2)))
		vec_push(&w->untaken, range);
	else
		send_atom(w, &range);
	w->task->pc = range.end | (w->task->pc & T32);
	if (range.taken && last->waypoint == WAYPOINT_BRANCH)
		take_branch(w, last);
}

static void step(struct walker *w)
{
	bool interrupted = w->options->interrupts && dice_one_in(w->dice, 60);
	struct walked_range range;
	struct insn last;

	/* Now and then it starts afresh, since a walk can fall into a loop with no exit. */
	if (!run(w, interrupted ? dice_roll(w->dice, 3) : UINT32_MAX, &range, &last) ||
	    dice_one_in(w->dice, 300)) {
		w->task->pc = any_function(w, w->task->region);
		resume(w);
	} else if (last.waypoint) {
		take_waypoint(w, range, &last);
	} else {
		take_exception(w, &range, last.kind == INSN_SYSCALL ? TYPE_CALL : TYPE_IRQ);
	}
}

static void send_sync(struct walker *w)
{
	if (dice_one_in(w->dice, 2))
		encode_commit(w->trace, 0);
	w->synced_at = w->trace->bytes.count;
	encode_sync(w->trace);
	if (w->options->timestamps)
		encode_timestamp(w->trace, w->time);
	/* Atoms may come before the address, unless it is an omitted target that they start from.
	 */
	w->owes_context = true;
	w->unit_stack.depth = 0;
	if (w->options->return_stack || dice_one_in(w->dice, 2))
		send_context(w);
}

static void send_extras(struct walker *w)
{
	u32 cycles = CYCLE_THRESHOLD + dice_roll(w->dice, 1 << dice_roll(w->dice, 12));

	w->time += cycles;
	if (w->options->cycles && dice_one_in(w->dice, 5)) {
		encode_cycles(w->trace, cycles);
		w->walk->cycles += cycles;
	}
	if (w->options->timestamps && dice_one_in(w->dice, 20))
		encode_timestamp(w->trace, w->time);
	if (dice_one_in(w->dice, 16))
		encode_commit(w->trace, dice_roll(w->dice, w->trace->depth + 1));
	if (w->owes_context && dice_one_in(w->dice, 3))
		send_context(w);
	if (w->trace->bytes.count - w->synced_at >= w->options->sync_period)
		send_sync(w);
}

void walk_take(struct walk *walk, const struct walk_options *options, struct dice *dice)
{
	struct walker w = { walk, options, dice, &walk->trace, .kernel.region = REGION_KERNEL };

	*walk = (struct walk){ .trace = { dice, options->max_depth, options->cycles } };
	w.threads[0].region = options->aarch32 ? REGION_ARMHF : REGION_ARM64;
	for (int i = 0; i < THREADS; i++)
		w.threads[i].pc = any_function(&w, w.threads[i].region);
	encode_sync(w.trace);
	resume(&w);
	while (walk->ranges.count < options->ranges) {
		step(&w);
		if (!w.untaken.count)
			send_extras(&w);
	}
	encode_commit(w.trace, 0);
	vec_free(&w.untaken);
}

void walk_free(struct walk *walk)
{
	vec_free(&walk->ranges);
	vec_free(&walk->trace.bytes);
}
