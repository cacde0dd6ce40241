// SPDX-License-Identifier: GPL-2.0
/* Only the code that the filters name is traced, wherever and whenever a target maps it. */
#include <pthread.h>
#include <sched.h>

#include "lib/test.h"

#define TURNS 20

static struct stream stream;
static struct calls calls;
static int copy;

static void capture_within(struct target target, uint32_t flags,
			   const struct tracetool_filter *filters, size_t count)
{
	struct client client;

	client_create(&client, MIB);
	NEED(!client_request(&client, TRACETOOL_CMD_TRACE, { TRACETOOL_A_PID, target.pid },
			     { TRACETOOL_A_TRACE_FLAGS, flags },
			     { TRACETOOL_A_FILTERS, count * sizeof(*filters), filters }));
	calls_collect(&calls, &stream, &client, target);
	NEED(!stream.gap_count);
}

static void work_both(void)
{
	work_call(BEFORE_EXEC, TARGET_CALLS);
	work_call(AFTER_EXEC, TARGET_CALLS);
}

TEST(by_address)
{
	struct tracetool_filter filter = filter_by_address(BEFORE_EXEC);

	capture_within(target_hold(work_both), 0, &filter, 1);
	EXPECT_EQ(TARGET_CALLS, calls.totals[BEFORE_EXEC]);
	EXPECT_EQ(0, calls.totals[AFTER_EXEC]);
}

static void work_in_child_then_exec(void)
{
	pid_t child = fork();

	work_both();
	if (child)
		target_wait(child);
	else
		work_exec(after_path());
}

TEST(file_that_is_mapped_already_until_an_exec)
{
	struct tracetool_filter filter = filter_in_program(AFTER_EXEC, "/proc/self/exe");

	capture_within(target_hold(work_in_child_then_exec), 0, &filter, 1);
	EXPECT_EQ(0, calls.totals[BEFORE_EXEC]);
	EXPECT_EQ(2, calls_threads_with(&calls, AFTER_EXEC, TARGET_CALLS));
}

TEST(program_that_is_yet_to_be_launched)
{
	struct tracetool_filter filter = filter_in_program(AFTER_EXEC, after_path());

	capture_within(target_hold(work_in_child_then_exec), TRACETOOL_TRACE_ON_EXEC, &filter, 1);
	EXPECT_EQ(TARGET_CALLS, calls.totals[AFTER_EXEC]);
}

TEST(file_and_address_together_across_an_exec)
{
	struct tracetool_filter filters[] = {
		filter_in_program(AFTER_EXEC, after_path()),
		filter_by_address(BEFORE_EXEC),
	};

	capture_within(target_hold(work_in_child_then_exec), 0, filters, ARRAY_SIZE(filters));
	EXPECT_EQ(2 * TARGET_CALLS, calls.totals[BEFORE_EXEC]);
	EXPECT_EQ(TARGET_CALLS, calls.totals[AFTER_EXEC]);
}

static volatile enum {
	STARTING,
	SPINNING,
	LOADED
} stage;

/* It stays on its CPU, whose comparators have to change beneath it. */
static void *call_once_loaded(void *unused)
{
	work_pin(1);
	stage = SPINNING;
	while (stage != LOADED)
		;
	work_briefly();
	return unused;
}

static void work_load_and_unload(void)
{
	pthread_t thread;

	work_pin(0);
	work_briefly();
	NEED(!pthread_create(&thread, NULL, call_once_loaded, NULL));
	while (stage != SPINNING)
		sched_yield();
	code_replace(copy, CODE_UNMAP_THEN_MAP);
	stage = LOADED;
	work_briefly();
	NEED(!pthread_join(thread, NULL));
	code_replace(code_copy(), CODE_MAP_OVER);
	work_briefly();
}

TEST(library_only_while_it_is_loaded)
{
	struct tracetool_filter filter;

	copy = code_copy();
	filter = filter_in_copy(BEFORE_EXEC, copy);
	capture_within(target_hold(work_load_and_unload), 0, &filter, 1);
	EXPECT_EQ(2, calls_threads_with(&calls, BEFORE_EXEC, TARGET_CALLS));
}

static void work_in_turns_with_other_code(void)
{
	pid_t child;

	work_pin(0);
	child = fork();
	if (child)
		code_replace(copy, CODE_MAP_THEN_PROTECT);
	for (int turn = 0; turn < TURNS; turn++) {
		work_call(child ? BEFORE_EXEC : AFTER_EXEC, TARGET_CALLS / TURNS);
		sched_yield();
	}
	if (child)
		target_wait(child);
}

TEST(each_process_has_its_own_addresses_and_a_filter_may_outrun_its_file)
{
	struct tracetool_filter filter = { .end = UINT64_MAX };

	filter.fd = copy = code_copy();
	capture_within(target_hold(work_in_turns_with_other_code), 0, &filter, 1);
	EXPECT_EQ(TARGET_CALLS, calls.totals[BEFORE_EXEC]);
	EXPECT_EQ(0, calls.totals[AFTER_EXEC]);
}

TESTS_NEED(machine_traces_to_memory)
TEST_HARNESS_MAIN
