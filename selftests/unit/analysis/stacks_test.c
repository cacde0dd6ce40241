// SPDX-License-Identifier: MIT
/* Call stacks from events that no capture gives at will: gaps, windows, and sheer size. */
#include "analysis/stacks/breakdown.h"
#include "analysis/stacks/closeups.h"
#include "analysis/stacks/frames.h"
#include "analysis/stacks/overview.h"
#include "support/dice.h"
#include "support/world.h"

#include "kselftest_harness.h"

TEST(a_window_finds_its_callers_as_it_returns)
{
	EXPECT_STREQ("a 1,a;b 2,a;b;c 2,a;b;c;d 1,/ d=1", outcome("c5> d0< c6< b3 b4< a7"));
	EXPECT_STREQ("a 1,a;b 1,a;b;b 1,/", outcome("b5< b3< a7"));
}

TEST(a_stack_goes_on_after_a_gap)
{
	EXPECT_STREQ("a 2,a;b 2,/", outcome("a0> b0> ? b1< a1"));
	EXPECT_STREQ("a 2,a;b 2,/", outcome("a0> b0 # b7< a1"));
	/* b has returned in the gap, and a has called c from elsewhere. */
	EXPECT_STREQ("a 2,a;c 2,a;c;d 1,a;b 1,/ d=1", outcome("a0> b0 ? c4> d0< c5< a6"));
}

TEST(no_caller_is_made_up_after_a_gap)
{
	EXPECT_STREQ("a 1,a;b 1,c 2,/", outcome("a0> b0 ? c4 c5"));
	EXPECT_STREQ("a 1,a;b 1,b 1,/", outcome("a0> b0 ? b0"));
}

TEST(callbacks_from_missing_code_do_not_evict_the_caller)
{
	char script[512], *end = stpcpy(script, "a0> b0> ?");

	for (int i = 0; i < 2 * STACKS_ASIDE_MAX; i++)
		end = stpcpy(end, " c0< ?");
	stpcpy(end, " b1< a1");
	EXPECT_STREQ("c 32,a 2,a;b 2,/", outcome(script));
}

TEST(a_filtered_callee_is_no_gap)
{
	EXPECT_STREQ("a 2,a;b 2,/ b=2", outcome("a0> b0> | b1< a1"));
}

TEST(tail_calls_in_a_circle_do_not_deepen_the_stack)
{
	EXPECT_STREQ("a 2,a;b 3,a;b;c 2,/ b=2 c=1", outcome("a0> b0^ c0^ b0^ c0^ b0< a1"));
}

TEST(a_traced_kernel_runs_on_top_of_what_it_interrupts)
{
	EXPECT_STREQ("a 2,a;k 2,a;k;l 1,/ k=3 l=1", outcome("a0 ! k0> l0< k1~ a1"));
	/* It delivers a signal to h, which returns to s, whose system call resumes a. */
	EXPECT_STREQ("a 2,a;s 1,a;s;k 1,a;h 1,a;k 1,/ h=1 k=1 s=2",
		     outcome("a0 ! k0~ h0< s0 ! k0~ a1"));
}

TEST(a_restarted_system_call_is_no_signal)
{
	EXPECT_STREQ("a 2,a;b 4,/ b=4", outcome("a0> b0 b1 ! | b1 ! | b2< a1"));
}

TEST(threads_have_stacks_of_their_own)
{
	EXPECT_STREQ("a 2,a;c 2,b 2,b;c 2,/ c=2",
		     outcome("a0> c0 ! | @2 b0> c0 ! | @1 c1< a1 @2 c1< b1"));
}

TEST(a_thread_that_reuses_an_id_has_a_stack_of_its_own)
{
	EXPECT_STREQ("a 1,a;c 1,b 1,b;c 1,/", outcome("& a0> c0 ! | & c1< b1"));
}

TEST(a_maximum_says_that_it_leaves_out_calls)
{
	/* One that spans a gap, one that never ends, and one that began before the trace. */
	EXPECT_STREQ("a 3,a;b 3,/ b=1+", outcome("a0> b0< a1> b0 ? b5< a2"));
	EXPECT_STREQ("a 2,a;b 3,/ b=1+", outcome("a0> b0< a1> b0 b1"));
	EXPECT_STREQ("a 2,a;b 3,/ b=1+", outcome("b4 b5< a1> b0< a2"));
}

TEST(a_jump_into_a_function_is_no_call_of_it)
{
	EXPECT_STREQ("a 2,a;b 1,a;b;c 1,/ b=2", outcome("a0> b0^ c4< a1"));
}

TEST(a_catch_in_a_recursion_times_no_call_that_it_may_not_have_ended)
{
	/* The two calls of b are at different places, and either may own the landing pad. */
	EXPECT_STREQ("a 2,a;b 2,a;b;b 4,a;b;b;c 1,/ b=7+ c=1",
		     outcome("a0> b0 b1> b0 b1^ b3> c0^ b8< a1"));
}

TEST(a_hole_in_the_kernel_leaves_the_stack_of_user_space)
{
	EXPECT_STREQ("a 2,a;b 2,a;b;k 2,a;b;k;l 2,/",
		     outcome("a0> b0 ! K0> L0 | % L5< K1~ b1< a1"));
	/* It returns to user space from a function that was entered in the hole. */
	EXPECT_STREQ("a 2,a;b 2,a;b;k 1,a;b;m 1,/", outcome("a0> b0 ! K0 | % M5~ b1< a1"));
}

TEST(calls_are_whole_across_a_swap)
{
	/* The trace stops in S, and starts in T, which U has called. */
	EXPECT_STREQ(
		"a 2,a;b 2,a;b;k 2,a;b;k;y 2,a;b;k;y;s 1,a;b;k;y;t 1,a;b;k;y;u 1,/ b=9 k=7 y=5",
		outcome("+ a0> b0 ! K0> Y0> S0 | % T3< U3< Y5< K1~ b1< a1"));
	/* Another thread's swap is nothing to this one. */
	EXPECT_STREQ(" k=3 l=1", timed("+ a0 ! K0> % L0< K1~ a1"));
}

TEST(calls_are_whole_across_a_sleep)
{
	EXPECT_STREQ(" k=6 z=4", timed("+ a0 ! K0> Z0> S0 | % T3< Z1< K1~ a1"));
	EXPECT_STREQ(" k=6 z=4", timed("+ a0 ! K0> Z0> S0 @2 M3 @1 S3< Z1< K1~ a1"));
}

TEST(no_call_is_whole_if_the_hole_may_hide_more)
{
	EXPECT_STREQ("", timed("+ a0 ! K0> Y0> S0 | # T3< Y5< K1~ a1"));
	EXPECT_STREQ("", timed("+ a0 ! K0> Y0> S0 | - T3< Y5< K1~ a1"));
	/* Another thread's gap may have hidden this one. */
	EXPECT_STREQ("", timed("+ a0 ! K0> Z0> S0 @2 M3 ? M5 @1 S3< Z1< K1~ a1"));
	/* The trace starts again in an interrupt, I, some time after the switch. */
	EXPECT_STREQ("", timed("+ a0 ! K0> Z0> S0 | % T3< I5~ Z3< K1~ a1"));
	/* It stops in an exception that the scheduler took. */
	EXPECT_STREQ("", timed("+ a0 ! K0> Z0 ! I0 | T3< Z1< K1~ a1"));
}

TEST(a_filtered_function_is_timed_from_its_first_instruction_to_its_return)
{
	EXPECT_STREQ("b 5,/ b=3", outcome("* b0 b1> | b2< | b0 b1< |"));
	/* Untraced code calls c, and b again. */
	EXPECT_STREQ("b 2,b;b 1,b;c 1,/ b=4 c=1", outcome("* b0> | c0< | b0< | b1< |"));
	/* A tail call leaves the filter, and returns to a. */
	EXPECT_STREQ("a 2,a;b 1,/ a=3", outcome("* a0> b0^ | a1< |"));
	EXPECT_STREQ(" b=1+", timed("* b0< | b0> | - b1< |"));
	EXPECT_STREQ(" b=1+", timed("* b0< | b0> | # b1< |"));
}

static u32 untimed(const char *script)
{
	struct world world;
	u32 reasons;

	world_init(&world);
	play(&world, script);
	world_finish(&world);
	reasons = stack_function_untimed(stack_function_of(&world, 1));
	world_free(&world);
	return reasons;
}

TEST(a_call_with_no_duration_has_a_reason)
{
	EXPECT_EQ(0, untimed("a0> b0< a1"));
	EXPECT_EQ(BIT(UNTIMED_START), untimed("b3< a1"));
	EXPECT_EQ(BIT(UNTIMED_GAP), untimed("a0> b0 ? b5< a1"));
	EXPECT_EQ(BIT(UNTIMED_END), untimed("a0> b0 b1"));
	EXPECT_EQ(BIT(UNTIMED_JUMP), untimed("* b0^ |"));
}

struct truth {
	u64 total[FUNCTIONS], arc_total[FUNCTIONS][FUNCTIONS], arc_calls[FUNCTIONS][FUNCTIONS];
	int stack[12];
	size_t depth;
};

/* By the definitions: an instruction counts once for each function and arc on the stack. */
static void charge(struct truth *truth)
{
	bool seen[FUNCTIONS] = { 0 }, arc_seen[FUNCTIONS][FUNCTIONS] = { 0 };

	for (size_t i = 0; i < truth->depth; i++) {
		int callee = truth->stack[i], caller = truth->stack[i ? i - 1 : 0];

		truth->total[callee] += !seen[callee];
		seen[callee] = true;
		if (i) {
			truth->arc_total[caller][callee] += !arc_seen[caller][callee];
			arc_seen[caller][callee] = true;
		}
	}
}

/* Each call runs pairs of a call and a jump back, and then a return. */
static void wander(struct world *world, struct truth *truth, struct dice *dice, int function,
		   int calls)
{
	truth->stack[truth->depth++] = function;
	run(world, function, 0, INSN_NONE);
	charge(truth);
	for (; calls && truth->depth < ARRAY_SIZE(truth->stack); calls--) {
		int callee = dice_roll(dice, 7);

		run(world, function, 1, INSN_CALL);
		charge(truth);
		truth->arc_calls[function][callee]++;
		wander(world, truth, dice, callee, dice_roll(dice, 3));
		run(world, function, 2, INSN_JUMP);
		charge(truth);
	}
	run(world, function, 3, INSN_RETURN);
	charge(truth);
	truth->depth--;
}

TEST(a_flat_tree_has_exact_totals_however_often_it_is_pruned)
{
	for (size_t limit = 7; limit <= 700; limit *= 100) {
		struct dice dice = dice_of(limit);
		struct truth truth = { 0 };
		struct world world;

		world_init(&world);
		call_tree_make_flat(&world.stacks.calls.tree);
		world.stacks.calls.tree.limit = limit;
		wander(&world, &truth, &dice, 0, 300);
		world_finish(&world);
		EXPECT_EQ(limit == 7, world.stacks.calls.tree.abridged);
		EXPECT_EQ(truth.total[0], world.stacks.calls.tree.root.total);
		for (int i = 0; i < FUNCTIONS; i++)
			EXPECT_EQ(truth.total[i], stack_function_of(&world, i)->total);
		world_free(&world);
	}
}

TEST(totals_are_exact_even_if_the_tree_is_pruned)
{
	for (size_t limit = 100; limit <= 1000000; limit *= 100) {
		struct dice dice = dice_of(limit);
		struct truth truth = { 0 };
		struct world world;

		world_init(&world);
		world.stacks.calls.tree.limit = limit;
		wander(&world, &truth, &dice, 0, 3000);
		world_finish(&world);
		EXPECT_EQ(limit <= 10000, world.stacks.calls.tree.abridged);
		EXPECT_LE(world.stacks.calls.tree.count, limit);
		EXPECT_EQ(truth.total[0], world.stacks.calls.tree.root.total);
		EXPECT_EQ(7 * 7, world.stacks.calls.by_caller.count);
		for (int i = 0; i < FUNCTIONS; i++)
			EXPECT_EQ(truth.total[i], stack_function_of(&world, i)->total);
		vec_for_each(arc, &world.stacks.calls.by_caller) {
			int caller = *function_name((*arc)->caller->flat) - 'a';
			int callee = *function_name((*arc)->callee->flat) - 'a';

			EXPECT_EQ(truth.arc_total[caller][callee], (*arc)->total);
			EXPECT_EQ(truth.arc_calls[caller][callee], (*arc)->calls);
		}
		world_free(&world);
	}
}

TEST(a_recursion_deeper_than_a_stack_keeps_its_totals)
{
	const u64 depth = 2 * FRAMES_MAX + 5;
	struct world world;

	world_init(&world);
	run(&world, 0, 0, INSN_CALL);
	for (u64 i = 0; i < depth; i++)
		run(&world, 1, 0, INSN_CALL);
	EXPECT_LE(stacks_thread(&world.stacks, &world.track.runner)->frames.count, FRAMES_MAX);
	run(&world, 2, 0, INSN_RETURN);
	for (u64 i = 0; i < depth; i++)
		run(&world, 1, 1, INSN_RETURN);
	run(&world, 0, 1, INSN_NONE);
	world_finish(&world);
	EXPECT_EQ(2 * depth + 1, stack_function_of(&world, 1)->total);
	EXPECT_EQ(2 * depth + 3, stack_function_of(&world, 0)->total);
	world_free(&world);
}

TEST(an_overview_stays_small_and_loses_no_time)
{
	struct dice dice = dice_of(1);
	struct truth truth = { 0 };
	struct overview overview;
	struct world world;
	u64 calls = 0;

	world_init(&world);
	overview_begin(&overview, &world.stacks);
	overview.limit = 200;
	wander(&world, &truth, &dice, 0, 3000);
	world_finish(&world);
	EXPECT_LE(overview.lanes.at->boxes.count, 200);
	EXPECT_EQ(truth.total[0], vec_last(&overview.lanes.at->boxes)->end);
	vec_for_each(box, &overview.lanes.at->boxes)
		calls += box->level == 1 ? box->calls : 0;
	EXPECT_EQ(3000, calls);
	overview_free(&overview);
	world_free(&world);
}

TEST(an_overview_keeps_the_longest_waits_and_a_last_gap)
{
	const u64 waits = 5 * OVERVIEW_WAITS_MAX + 1;
	struct overview overview;
	struct world world;

	world_init(&world);
	overview_begin(&overview, &world.stacks);
	play(&world, "a0> b0 b1 ?");
	for (u64 i = 0; i < waits; i++)
		stacks_tell(
			&world.stacks, take_wait, stacks_thread(&world.stacks, &world.track.runner),
			&(struct wait){
				.start = i, .woken = i + i * 7 % waits, .end = i + i * 7 % waits });
	EXPECT_LE(overview.lanes.at->waits.count, 2 * OVERVIEW_WAITS_MAX);
	world_finish(&world);
	overview_finish(&overview);
	EXPECT_EQ(OVERVIEW_WAITS_MAX, overview.lanes.at->waits.count);
	vec_for_each(wait, &overview.lanes.at->waits)
		EXPECT_GE(wait->end - wait->start, waits - OVERVIEW_WAITS_MAX);
	ASSERT_EQ(1, overview.lanes.at->gaps.count);
	EXPECT_EQ(3, overview.lanes.at->gaps.at->time);
	overview_free(&overview);
	world_free(&world);
}

static void keep_slices(void *all, const struct slice *slices, size_t count)
{
	vec_append((slices_t *)all, slices, count);
}

static bool contains(const struct slice *outer, const struct slice *inner)
{
	return outer->start < inner->start && inner->end < outer->end;
}

static void check_closeup(struct __test_metadata *_metadata, const struct closeup *closeup,
			  const slices_t *all)
{
	const struct kept_call *call = closeup->call;
	size_t callees = 0, longer = 0;
	u64 shortest = UINT64_MAX;

	EXPECT_EQ(closeup->function->durations.greatest, call->slice.end - call->slice.start);
	vec_for_each(callee, &closeup->callees)
		shortest = min(shortest, callee->end - callee->start);
	vec_for_each(slice, all) {
		if (contains(&closeup->slice, slice)) {
			callees++;
			longer += slice->end - slice->start > shortest;
		} else if (contains(slice, &closeup->slice)) {
			ASSERT_NE(NULL, call->caller);
			EXPECT_EQ(call->depth - 1, call->caller->depth);
			call = call->caller;
			EXPECT_EQ(slice->start, call->slice.start);
		}
	}
	EXPECT_EQ(0, call->depth);
	EXPECT_EQ(min(callees, CLOSEUP_CALLEES_MAX), closeup->callees.count);
	EXPECT_EQ(callees > CLOSEUP_CALLEES_MAX, closeup->abridged);
	EXPECT_LT(longer, CLOSEUP_CALLEES_MAX);
}

TEST(a_closeup_has_all_its_callers_and_its_longest_callees)
{
	struct dice dice = dice_of(1);
	struct truth truth = { 0 };
	struct closeups closeups;
	slices_t all = { 0 };
	struct world world;

	world_init(&world);
	closeups_begin(&closeups, &world.stacks);
	stacks_listen(&world.stacks,
		      (struct stack_listener){ .take_slices = keep_slices, .context = &all });
	closeups.limit = 10;
	wander(&world, &truth, &dice, 0, 3000);
	world_finish(&world);
	closeups_finish(&closeups);
	EXPECT_LE(closeups.count, 7 * ARRAY_SIZE(truth.stack));
	for (int i = 0; i < 7; i++)
		check_closeup(_metadata, closeup_of(&closeups, stack_function_of(&world, i)), &all);
	vec_free(&all);
	closeups_free(&closeups);
	world_free(&world);
}

static int ascending(const void *left, const void *right)
{
	return compare(*(const u64 *)left, *(const u64 *)right);
}

TEST(a_median_is_exact_or_says_where_it_lies)
{
	static u64 values[20000];
	struct dice dice = dice_of(2);

	for (size_t count = 1; count <= ARRAY_SIZE(values); count += count / 2 + 1) {
		struct durations durations = { 0 };
		struct median median;

		for (size_t i = 0; i < count; i++) {
			values[i] = 1000 + dice_roll(&dice, 1 << (10 + dice_roll(&dice, 10)));
			durations_add(NULL, &(struct new_duration){ &durations, values[i] }, 1);
		}
		median = durations_median(&durations);
		qsort(values, count, sizeof(*values), ascending);
		EXPECT_EQ(values[0], durations.least);
		EXPECT_EQ(values[count - 1], durations.greatest);
		EXPECT_LE(median.low, values[(count - 1) / 2]);
		EXPECT_GE(median.high, values[(count - 1) / 2]);
		EXPECT_LE(median.high - median.low,
			  count <= DURATIONS_DISTINCT_MAX ? 0 : median.low / 32);
		durations_free(&durations);
	}
}

/* Each row as DEPTH, function, CALLS x INSTRUCTIONS. With no @name, b's call at the end. */
static const char *spent(const char *name, const char *script)
{
	static char text[256];
	FILE *out = fmemopen(text, sizeof(text), "w");
	const struct stack_thread *thread;
	const struct breakdown *call;
	struct breakdowns breakdowns;
	struct world world;

	world_init(&world);
	breakdowns_init(&breakdowns);
	breakdowns_watch(&breakdowns, &world.stacks, "b", 0);
	breakdowns_watch(&breakdowns, &world.stacks, "c", 0);
	breakdowns_watch(&breakdowns, &world.stacks, NULL, address_of(1, 5));
	play(&world, script);
	world_finish(&world);
	world.track.runner.tid = 1;
	thread = stacks_thread(&world.stacks, &world.track.runner);
	call = name ? breakdown_of_slowest(&breakdowns, stack_function_of(&world, *name - 'a')) :
		      breakdown_at(&breakdowns, thread, thread->instructions);
	fputc('/', out);
	for (size_t i = 0; call && i < call->rows.count; i++) {
		const struct breakdown_row *row = &call->rows.at[i];

		fprintf(out, " %zu%s%" PRIu64 "x%" PRIu64, row->depth,
			symbol_name(row->function->symbol), row->calls, row->instructions);
	}
	fclose(out);
	breakdowns_free(&breakdowns);
	world_free(&world);
	return text;
}

TEST(the_slowest_call_has_only_its_own_callees)
{
	const char *script =
		"a0> b0> e0< b1< a1> b0> d0< b1> c0> d0< c1< b2> d0< b3< a2> b0> c0< b1< a3";

	EXPECT_STREQ("/ 0b1x9 1c1x3 2d1x1 1d2x2", spent("b", script));
	EXPECT_STREQ("/ 0c1x3 1d1x1", spent("c", script));
}

TEST(threads_spend_apart)
{
	EXPECT_STREQ("/ 0b1x4 1d1x2", spent("b", "a0> b0> d0 @2 a0> b0> e0< b1< a1 @1 d1< b1< a1"));
}

TEST(a_call_that_was_cut_has_no_breakdown)
{
	EXPECT_STREQ("/ 0b1x1", spent("b", "a0> b0< a1> b0> d0 ? d5< b1< a2"));
	EXPECT_STREQ("/", spent("b", "a0> b0> b0< b1"));
	EXPECT_STREQ("/", spent(NULL, "a0> b0> d0 ? d5< b1"));
}

TEST(a_hole_in_the_kernel_does_not_lose_the_call_at_a_trigger)
{
	EXPECT_STREQ("/ 0b1x7 1d1x5 2k1x2 3l1x1",
		     spent(NULL, "a0> b0> d0 ! K0> L0 | % M5~ d1< b1"));
}

TEST(the_call_at_a_trigger_is_still_open)
{
	EXPECT_STREQ("/ 0b1x3 1e1x1", spent(NULL, "a0> b0> d0 d1 d2< b1< a1> b0> e0< b1"));
}

TEST(the_time_of_a_call_that_a_gap_cuts_ends_before_the_gap)
{
	static const struct {
		u64 time;
		const char *script;
	} steps[] = { { 100, "a0>" }, { 130, "b0 b1 ! ?" }, { 1000, "e5" } };
	const struct breakdown *call;
	struct breakdowns breakdowns;
	struct world world;

	world_init(&world);
	world.track.time_quality = TIME_EXACT;
	breakdowns_init(&breakdowns);
	breakdowns_watch(&breakdowns, &world.stacks, NULL, address_of(1, 0));
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		world.track.time = steps[i].time;
		play(&world, steps[i].script);
	}
	world_finish(&world);
	call = breakdown_at(&breakdowns, stacks_thread(&world.stacks, &world.track.runner), 3);
	ASSERT_NE(NULL, call);
	EXPECT_EQ(30, call->rows.at->duration);
	EXPECT_EQ(30, call->time.spent[TIME_USER]);
	EXPECT_EQ(0, call->time.spent[TIME_KERNEL]);
	breakdowns_free(&breakdowns);
	world_free(&world);
}

TEST_HARNESS_MAIN
