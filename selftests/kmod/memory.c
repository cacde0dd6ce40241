// SPDX-License-Identifier: GPL-2.0
/*
 * Each allocation of a command fails in turn. This needs the kernel's fault injection, and its
 * KASAN and kmemleak to judge what is left behind.
 */
#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>

#include "lib/test.h"

#define STACK_SIZE (64 * KIB)
#define NO_INJECTION "the kernel lacks CONFIG_FAILSLAB or CONFIG_FAIL_PAGE_ALLOC"

static struct stream stream;
static struct calls calls;

static int countdown;

static bool injection_enable(void)
{
	return shell("cd /sys/kernel/debug && for f in failslab fail_page_alloc; do "
		     "echo N >$f/ignore-gfp-wait && echo 0 >$f/verbose || exit; done");
}

static void injection_arm(int nth)
{
	countdown = open("/proc/thread-self/fail-nth", O_RDWR);
	NEED(dprintf(countdown, "%d", nth) > 0);
}

/* Returns whether the failure has happened. */
static bool injection_disarm(void)
{
	char left;

	NEED(pread(countdown, &left, 1, 0) == 1 && write(countdown, "0", 1) == 1);
	close(countdown);
	return left == '0';
}

static struct target target;
static struct tracetool_filter filter;

static int request_setup(struct client *client)
{
	return client_setup(client, TRACETOOL_RING_SIZE_MIN);
}

static int request_trace(struct client *client)
{
	return client_request(
		client, TRACETOOL_CMD_TRACE, { TRACETOOL_A_PID, target.pid },
		{ TRACETOOL_A_TRACE_FLAGS, TRACETOOL_TRACE_SWITCHES | TRACETOOL_TRACE_LOSSLESS },
		{ TRACETOOL_A_SINK_SIZE, TRACETOOL_SINK_SIZE_MIN },
		{ TRACETOOL_A_FILTERS, sizeof(filter), &filter });
}

/* Returns how many times the module refused. ENOBUFS is netlink's own failure. */
static int sweep(int (*request)(struct client *))
{
	bool injected = true;
	int refusals = 0;

	for (int nth = 1; injected; nth++) {
		struct client client;
		int result;

		client_open(&client);
		NEED(request == request_setup || !request_setup(&client));
		injection_arm(nth);
		result = request(&client);
		injected = injection_disarm();
		NEED(!result || (injected && (result == -ENOMEM || result == -ENOBUFS)));
		refusals += result == -ENOMEM && strstr(client.message, "memory");
		client_close(&client);
	}
	return refusals;
}

TEST(setup_and_trace)
{
	if (!injection_enable())
		SKIP(return, NO_INJECTION);
	target = target_hold(work_briefly);
	filter = filter_in_program(BEFORE_EXEC, "/proc/self/exe");
	EXPECT_GE(sweep(request_setup), 2);
	EXPECT_GE(sweep(request_trace), 16);
	EXPECT_TRUE(capture_works());
}

static int stay(void *unused)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	return pause();
}

/*
 * The children stay, so that each needs new memory for its filters. They share all that they can,
 * so that there are few other allocations to go through.
 */
static void work_fork_as_memory_fails(void)
{
	bool injected = true;

	for (int nth = 1; injected; nth++) {
		char *stack = shared_alloc(STACK_SIZE);

		injection_arm(nth);
		clone(stay, stack + STACK_SIZE, CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND,
		      NULL);
		injected = injection_disarm();
	}
	work_briefly();
}

TEST(child_that_cannot_be_followed_is_a_gap)
{
	struct client client;

	if (!injection_enable())
		SKIP(return, NO_INJECTION);
	target = target_hold(work_fork_as_memory_fails);
	filter = filter_in_program(BEFORE_EXEC, "/proc/self/exe");
	client_create(&client, MIB);
	ASSERT_EQ(0, request_trace(&client));
	calls_collect(&calls, &stream, &client, target);
	EXPECT_EQ(TARGET_CALLS, calls.totals[BEFORE_EXEC]);
	EXPECT_NE(0, stream.gaps[TRACETOOL_GAP_NO_MEMORY].pid);
}

TEST_HARNESS_MAIN
