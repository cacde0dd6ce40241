// SPDX-License-Identifier: MIT
/* The list of calls, the slowest call and a selection must agree with the whole report. */
#include "analysis/stacks/call_log.h"
#include "support/world.h"

#include "kselftest_harness.h"

/* r's call lasts while the coroutine c runs. s switches. */
#define SWITCHED "a0> $ r0> =s0< c0 c1> =s0< r1< a1"
/* The goroutine a parks in b, by m. The scheduler x resumes it on a thread that has run before. */
#define PARKED "a0 $ a1> b0> =m0> x0 "
#define RESUMED "x1 x2 =x3^ b1< a2"
#define MOVED PARKED "@2 x0 " RESUMED

static void init_go(struct world *world)
{
	world_init(world);
	((struct stack_function *)stack_function_of(world, 'm' - 'a'))->role = ROLE_GO_MCALL;
}

static bool print_call(void *out, const struct logged_call *call)
{
	static const char *const marks[] = {
		[LOGGED_CALL] = "", [LOGGED_ENTERED] = "^", [LOGGED_CONTINUED] = "."
	};

	fprintf(out, " %s%s", symbol_name(call->function->symbol), marks[call->kind]);
	if (call->duration != NO_DURATION)
		fprintf(out, "=%" PRIu64, call->duration);
	return true;
}

/* Each call and its duration. "^" marks a function that is entered, and "." one that continues. */
static const char *listed(const char *script)
{
	static char text[256];
	FILE *out = fmemopen(text, sizeof(text), "w");
	struct call_log log = { .depth_max = UINT64_MAX };
	struct world world;
	struct error err;

	init_go(&world);
	if (call_log_begin(&log, &world.stacks, &err))
		fputs(err.text, out);
	play(&world, script);
	world_finish(&world);
	if (call_log_read(&log, print_call, out, &err))
		fputs(err.text, out);
	fclose(out);
	call_log_free(&log);
	world_free(&world);
	return text;
}

TEST(a_jump_into_a_function_is_not_listed_as_a_call)
{
	EXPECT_STREQ(" a b=4 c^ d=1", listed("a0> b0^ c4> d0< c5< a1"));
}

TEST(a_call_that_spans_a_switch_is_listed_with_its_duration)
{
	EXPECT_STREQ(" a r=6 s=4 c s a.", listed(SWITCHED));
	EXPECT_STREQ(" a b=3 m=1 x a.", listed(PARKED RESUMED));
	EXPECT_STREQ(" a b=3 m=1 x x a.", listed(MOVED));
}

/* Of b, as START@THREAD END@THREAD DURATION. */
static const char *slowest(const char *script)
{
	const struct stack_function *b;
	static char text[64];
	struct world world;

	init_go(&world);
	play(&world, script);
	world_finish(&world);
	b = stack_function_of(&world, 1);
	snprintf(text, sizeof(text), "%" PRIu64 "@%d %" PRIu64 "@%d %" PRIu64, b->slowest.start,
		 stacks_slowest_starter(&world.stacks, b)->key.tid, b->slowest.end,
		 b->slowest.thread->key.tid, b->durations.greatest);
	world_free(&world);
	return text;
}

TEST(the_slowest_call_of_a_goroutine_spans_all_its_slices)
{
	EXPECT_STREQ("2@1 9@1 3", slowest(PARKED RESUMED));
	EXPECT_STREQ("2@1 5@2 3", slowest(MOVED));
	EXPECT_STREQ("2@1 12@1 5", slowest(PARKED "x1 =x3^ b1> =m0> x0 =x3^ b2< a2"));
}

TEST(a_call_that_ends_with_a_selection_is_whole)
{
	EXPECT_STREQ(" b=1", timed("a0> b0< ] a1"));
	/* By a longjmp(), and by a jump that begins another call, which is outside. */
	EXPECT_STREQ(" b=2 c=1", timed("a0> b0> c0^ ] a1"));
	EXPECT_STREQ(" a b=2 c=1", listed("a0> b0^ c0^ ] b0< a1"));
	/* It takes a return from y to tell that the call of s was b's. */
	EXPECT_STREQ(" s=7+", timed("a0> $ y0> =s0< b0> y0> =s0< c0> y0> =s0< ] y1< a1"));
}

TEST(a_call_that_faults_at_the_start_of_a_selection_is_whole)
{
	EXPECT_STREQ(" b=2", timed("] a0> !b0 | [ b0 b1< ] a1"));
	EXPECT_STREQ("", timed("] a0> b0 ! | [ b1< ] a1"));
}

/* The instructions that are selected, and those that are said to be missed. */
static const char *within(const char *function, const char *script)
{
	struct call_choice choice = { .function = (char *)function };
	static char text[64];
	struct world world;

	world_init(&world);
	within_begin(&world.stacks, &choice);
	play(&world, script);
	within_end(&world.stacks, NULL);
	stacks_end(&world.stacks);
	call_tree_finish(&world.stacks.calls.tree);
	snprintf(text, sizeof(text), "%" PRIu64 "+%" PRIu64, world.stacks.calls.tree.root.total,
		 world.stacks.within.missed);
	world_free(&world);
	return text;
}

TEST(what_is_found_late_to_be_within_a_function_is_counted)
{
	/* A window, and a gap, from which the thread returns to b through other functions. */
	EXPECT_STREQ("1+3", within("b", "d4 d5< c3< b3< a7"));
	EXPECT_STREQ("2+2", within("b", "a0> b0> ? d5< c3< b1< a1"));
	EXPECT_STREQ("0+0", within("b", "d5< c3< a7"));
	/* The resumed y may be a's or b's until it returns. */
	EXPECT_STREQ("4+2", within("b", "a0> $ y0> =s0< b0> y0> =s0< c0> =s0< y1 y2< b1"));
}

TEST(a_coroutine_is_not_within_the_function_that_started_it)
{
	/* t calls c on a new stack. That switches back to a, which later resumes it. */
	EXPECT_STREQ("6+0", within("a", "a0> $ =t0> c0> =s0< a1> =s0< c1 c2 c3"));
}

TEST(frames_that_may_be_another_coroutines_are_not_within_a_function)
{
	/* One y is resumed and waits elsewhere, so the y that goes on at y1 may be a's or b's. */
	EXPECT_STREQ("3+0", within("b", "a0> $ y0> =s0< b0> y0> =s0< c0> =s0< y1 y2> =s0< y1 y5"));
}

TEST_HARNESS_MAIN
