// SPDX-License-Identifier: GPL-2.0
/*
 * Tests that need the virtual board, or leave it changed. They run in this order, after all the
 * others.
 */
#include "lib/test.h"

#define LOAD_OURS "insmod /tracetool.ko"
#define LOAD_LINUX                                                                          \
	"cd /modules && for m in configfs coresight coresight-funnel coresight-replicator " \
	"coresight-tmc coresight-etm4x; do insmod $m.ko || exit; done"
#define PERF_WORKS                                                                             \
	"perf record -q -e cs_etm//u --per-thread -o /tmp/perf.data bin/after 2>/dev/null && " \
	"perf report -D -i /tmp/perf.data | grep -q I_ATOM"

TEST(linux_drivers_work_after_us_and_are_left_alone)
{
	struct client client;
	char *remedy;

	if (access("/modules/coresight.ko", F_OK))
		SKIP(return, "the kernel lacks CONFIG_CORESIGHT");
	ASSERT_TRUE(capture_works());
	ASSERT_TRUE(shell("rmmod tracetool && " LOAD_LINUX " && " LOAD_OURS));
	client_create(&client, TRACETOOL_RING_SIZE_MIN);
	EXPECT_REFUSAL(&client, client_trace(&client, getpid(), 0), EADDRINUSE,
		       "Linux's CoreSight drivers hold the trace devices");
	EXPECT_TRUE(shell(PERF_WORKS));

	/* The command in the message is all that it takes. */
	remedy = strchr(client.message, '`');
	ASSERT_NE(NULL, remedy);
	ASSERT_TRUE(shell(strtok(remedy, "`")));
	EXPECT_TRUE(capture_works());
}

/* The kernel's test of suspend, which goes no further than the notifiers and the freezer. */
TEST(suspend_ends_the_session)
{
	struct target target = target_hold(work_briefly);
	static struct stream stream;
	struct client client;

	if (!shell("echo freezer >/sys/power/pm_test"))
		SKIP(return, "the kernel lacks CONFIG_SUSPEND or CONFIG_PM_DEBUG");
	ASSERT_TRUE(shell("echo 0 >/sys/module/suspend/parameters/pm_test_delay"));
	client_create(&client, TRACETOOL_RING_SIZE_MIN);
	ASSERT_EQ(0, client_trace(&client, target.pid, 0));
	ASSERT_TRUE(shell("echo freeze >/sys/power/state"));
	stream_finish(&stream, &client);
	EXPECT_EQ(TRACETOOL_END_SYSTEM, stream.end.reason);
}

TESTS_NEED(machine_traces_to_memory)
TEST_HARNESS_MAIN
