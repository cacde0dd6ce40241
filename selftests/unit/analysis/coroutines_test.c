// SPDX-License-Identifier: MIT
/* Switches of stacks, in scripts and in random programs whose true stacks are known. */
#include "analysis/stacks/coroutines.h"
#include "support/dice.h"
#include "support/world.h"

#include "kselftest_harness.h"

/* In these, s switches, and y is a function that calls it. */
TEST(a_call_lasts_while_another_coroutine_runs)
{
	EXPECT_STREQ("a 2,a;r 2,a;r;s 1,c 2,c;s 1,/ r=6 s=4+",
		     outcome("a0> $ r0> =s0< c0 c1> =s0< r1< a1"));
}

TEST(a_switch_may_be_finished_by_a_tail_call)
{
	/* s jumps to t, which lands at a label in s. */
	EXPECT_STREQ("a 2,a;r 2,a;r;s 2,a;r;s;t 1,c 2,c;s 1,c;s;t 1,/ r=9 s=7+ t=5+",
		     outcome("a0> $ r0> s0^ =t0^ c0 c1> s0^ =t0^ s5< r1< a1"));
}

TEST(later_returns_tell_which_was_resumed)
{
	/* The return from s is the same for all three. That from y is to b. */
	EXPECT_STREQ("b 2,b;y 2,b;y;s 1,a 1,a;y 1,a;y;s 1,c 1,c;y 1,c;y;s 1,/ s=4+ y=6+",
		     outcome("a0> $ y0> =s0< b0> y0> =s0< c0> y0> =s0< y1< b1"));
}

TEST(coroutines_with_the_same_stack_have_callers_and_no_durations)
{
	EXPECT_STREQ("b 3,b;y 3,b;y;s 2,a 1,a;s 1,/",
		     outcome("a0> $ =s0< b0> y0> =s0< b0> y0> =s0< y1< b1"));
}

TEST(work_has_no_caller_until_a_return_tells_it)
{
	/* y is resumed twice, for either a or b, and only the second time is seen to be a's. */
	EXPECT_STREQ("a 2,a;y 3,a;y;s 1,b 1,b;y 2,b;y;s 1,y 2,y;s 1,/ y=11+",
		     outcome("a0> $ y0 y1> =s0< b0> y0 y1> =s0< y2^ y1> =s0< y2< a1"));
}

TEST(in_a_window_there_may_be_others_like_it)
{
	EXPECT_STREQ("a 2,a;r 2,a;r;s 1,c 2,c;s 1,/", outcome("a0> r0> =s0< c0 c1> =s0< r1< a1"));
}

TEST(a_coroutine_may_be_started_by_a_call_on_its_stack)
{
	EXPECT_STREQ("a 3,a;t 1,a;t;c 1,a;t;c;s 1,a;s 1,c 1,/ s=3+ t=3",
		     outcome("a0> $ =t0> c0> =s0< a1> =s0< c1 ? a9"));
}

TEST(borrowing_a_stack_or_growing_a_frame_is_no_switch)
{
	EXPECT_STREQ("a 2,a;b 2,a;b;c 1,/ b=3 c=1", outcome("a0> =b0> c0< =b1< a1"));
	EXPECT_STREQ("a 2,a;b 3,/ b=3", outcome("a0> =b0 _b1 b2< a1"));
}

#define COROUTINES 5
#define DEPTH 6
#define STEPS 3000
#define ORDINARY 4 /* functions, from a on. Those after them begin coroutines. */
#define SWITCH ('s' - 'a')
#define SITE(n) (2 + 3 * (n)) /* of a function's calls */

struct true_frame {
	int function, site;
	u64 start;
};

struct true_stack {
	struct true_frame frames[DEPTH + 1];
	int depth;
};

struct path_cost {
	u64 path, instructions;
};

struct true_duration {
	u64 function, duration;
};

struct program {
	struct world world;
	struct dice dice;
	struct true_stack stacks[COROUTINES], *running;
	struct table
		paths; /* each chain of calls that ends at an instruction, from any caller in */
	struct table durations;
	u64 now, returns, counts[FUNCTIONS];
	bool wrong_duration;
};

static u64 extend(u64 path, int caller)
{
	return path * (FUNCTIONS + 1) + caller + 1;
}

static void check_durations(void *context, void *new_durations, size_t count)
{
	const struct new_duration *new = new_durations;
	struct program *program = context;

	for (size_t i = 0; i < count; i++) {
		int function =
			container_of(new[i].durations, struct stack_function, durations)->start /
			(4 * LENGTH);

		if (!table_find(&program->durations,
				&(struct true_duration){ function, new[i].value }))
			program->wrong_duration = true;
		program->counts[function]++;
	}
	durations_add(NULL, new_durations, count);
}

static void execute(struct program *program, int instruction, enum insn_kind kind)
{
	const struct true_stack *stack = program->running;
	u64 path = 0;

	for (int i = stack->depth; i--;) {
		path = extend(path, stack->frames[i].function);
		((struct path_cost *)table_get(&program->paths, &path))->instructions++;
	}
	run(&program->world, stack->frames[stack->depth - 1].function, instruction, kind);
	program->now++;
}

static void enter(struct program *program, int function)
{
	struct true_stack *stack = program->running;

	stack->frames[stack->depth++] = (struct true_frame){ function, .start = program->now };
	execute(program, 0, INSN_JUMP);
}

static void call(struct program *program, int site, int callee)
{
	struct true_stack *stack = program->running;

	stack->frames[stack->depth - 1].site = SITE(site);
	execute(program, SITE(site), INSN_CALL);
	enter(program, callee);
}

static void come_back(struct program *program)
{
	struct true_stack *stack = program->running;
	const struct true_frame *ended = &stack->frames[--stack->depth];

	table_get(&program->durations,
		  &(struct true_duration){ ended->function, program->now - ended->start });
	program->returns++;
	execute(program, stack->frames[stack->depth - 1].site + 1, INSN_JUMP);
}

static void switch_to(struct program *program, int index, int roots)
{
	call(program, 2, SWITCH);
	program->world.sp_effect = SP_LOAD;
	execute(program, 1, INSN_RETURN);
	program->running = &program->stacks[index];
	if (program->running->depth)
		come_back(program);
	else
		enter(program, ORDINARY + index % roots);
}

/* Coroutines begin in one of @roots functions. @rarity is that of a switch. */
static void wander(struct program *program, int roots, int rarity)
{
	struct dice *dice = &program->dice;

	for (int i = 0; i < STEPS; i++) {
		int depth = program->running->depth;

		if (!dice_roll(dice, rarity)) {
			switch_to(program, dice_roll(dice, COROUTINES), roots);
		} else if (depth == 1 || (depth < DEPTH && !dice_roll(dice, 3))) {
			call(program, dice_roll(dice, 2), dice_roll(dice, ORDINARY));
		} else {
			execute(program, LENGTH - 1, INSN_RETURN);
			come_back(program);
		}
	}
}

static bool paths_are_true(struct program *program)
{
	struct call_walk walk = CALL_WALK(&program->world.stacks.calls.tree);

	while (call_walk_next(&walk, true)) {
		const struct path_cost *cost;
		u64 path = 0;

		for (const struct call_node *node = walk.node; node->function; node = node->parent)
			path = extend(path, node->function->start / (4 * LENGTH));
		cost = table_find(&program->paths, &path);
		if (walk.node->self > (cost ? cost->instructions : 0))
			return false;
	}
	return true;
}

static void run_program(struct program *program, int seed, bool flat)
{
	*program = (struct program){ .dice = dice_of(seed),
				     .paths = TABLE(struct path_cost, path),
				     .durations = TABLE(struct true_duration, duration) };
	world_init(&program->world);
	program->world.stacks.durations.take = check_durations;
	program->world.stacks.durations.context = program;
	program->world.stacks.durations.batch = 1;
	if (flat)
		call_tree_make_flat(&program->world.stacks.calls.tree);
	program->running = program->stacks;
	enter(program, ORDINARY);
	world_know_start(&program->world);
	wander(program, 1 + seed % COROUTINES, 2 + seed % 7 * 3);
	world_finish(&program->world);
}

static void free_program(struct program *program)
{
	table_clear(&program->paths);
	table_clear(&program->durations);
	world_free(&program->world);
}

TEST(a_flat_tree_gives_the_same_totals)
{
	for (int seed = 0; seed < 20; seed++) {
		struct program whole, flat;

		run_program(&whole, seed, false);
		run_program(&flat, seed, true);
		for (int i = 0; i <= SWITCH; i++)
			EXPECT_EQ(stack_function_of(&whole.world, i)->total,
				  stack_function_of(&flat.world, i)->total);
		free_program(&whole);
		free_program(&flat);
	}
}

TEST(no_caller_or_duration_is_a_guess)
{
	u64 timed = 0, returns = 0;

	for (int seed = 0; seed < 60; seed++) {
		struct program program;

		run_program(&program, seed, false);
		EXPECT_FALSE(program.wrong_duration)
		TH_LOG("seed %d", seed);
		EXPECT_TRUE(paths_are_true(&program))
		TH_LOG("seed %d", seed);
		EXPECT_EQ(program.now, program.world.stacks.calls.tree.root.total);
		for (int i = 0; i <= SWITCH; i++)
			timed += program.counts[i];
		returns += program.returns;
		free_program(&program);
	}
	TH_LOG("%" PRIu64 " of %" PRIu64 " calls were timed", timed, returns);
	EXPECT_GT(timed, returns / 2);
}

TEST_HARNESS_MAIN
