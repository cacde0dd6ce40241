// SPDX-License-Identifier: GPL-2.0
/*
 * Each allocation of a command fails in turn. This needs the kernel's fault injection, and its
 * KASAN and kmemleak to judge what is left behind.
 */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/prctl.h>
#include <uapi/linux/tracetool_pmc.h>

#include "lib/test.h"

#define STACK_SIZE (64 * KIB)
/* Many times what any request takes. */
#define ALLOCATIONS_MAX 2000
#define NO_INJECTION "the kernel lacks CONFIG_FAILSLAB or CONFIG_FAIL_PAGE_ALLOC"

static struct stream stream;
static struct calls calls;

static int countdown;

/* With no task marked, only the countdown fails anything. */
static bool injection_enable(void)
{
	return shell("cd /sys/kernel/debug && for f in failslab fail_page_alloc; do "
		     "[ -d $f ] && echo N >$f/ignore-gfp-wait && echo 0 >$f/verbose || exit; done; "
		     "echo 0 >fail_page_alloc/min-order");
}

static void injection_arm(int nth)
{
	NEED(nth <= ALLOCATIONS_MAX);
	countdown = open("/proc/thread-self/fail-nth", O_RDWR);
	NEED(dprintf(countdown, "%d", nth) > 0);
}

/*
 * Returns whether the failure has happened. Copies to and from user space count down too, so it
 * can strike these very calls, which means that the request came through.
 */
static bool injection_disarm(void)
{
	char left;
	bool injected = pread(countdown, &left, 1, 0) == 1 && left == '0';

	while (write(countdown, "0", 1) != 1)
		NEED(errno == EFAULT);
	close(countdown);
	return injected;
}

static struct target target;
static struct tracetool_filter filter;

static int request_setup(struct client *client)
{
	return client_setup(client, TRACETOOL_RING_SIZE_MIN);
}

static int request_trace(struct client *client)
{
	return client_request(client, TRACETOOL_CMD_TRACE, { TRACETOOL_A_PID, target.pid },
			      { TRACETOOL_A_TRACE_FLAGS, TRACETOOL_TRACE_SWITCHES |
								 TRACETOOL_TRACE_LOSSLESS |
								 TRACETOOL_TRACE_CODE },
			      { TRACETOOL_A_SINK_SIZE, TRACETOOL_SINK_SIZE_MIN },
			      { TRACETOOL_A_FILTERS, sizeof(filter), &filter });
}

static int request_counter(struct client *client)
{
	static const struct tracetool_pmc_event events[] = {
		{ .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS },
		{ .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CONTEXT_SWITCHES },
	};

	return client_request(client, TRACETOOL_CMD_PMC_ALLOCATE,
			      ATTRIBUTE_ARRAY(TRACETOOL_PMC_A_EVENTS, events));
}

static int request_attach(struct client *client)
{
	return client_request(client, TRACETOOL_CMD_PMC_ATTACH, { TRACETOOL_PMC_A_ID, 1 },
			      { TRACETOOL_PMC_A_TID, sizeof(target.pid), &target.pid });
}

static void prepare(struct client *client, int (*request)(struct client *))
{
	client_open(client);
	NEED(request == request_setup || !request_setup(client));
	NEED(request != request_attach || !request_counter(client));
}

/*
 * Returns how many times the module refused. Such a request is sent again in the same session.
 * ENOBUFS is netlink's own failure, after which the request may or may not have been done.
 */
static int sweep(int (*request)(struct client *))
{
	int refusals = 0, nth = 0, result = 0;
	struct client client;
	bool injected = true;

	while (injected) {
		if (result != -ENOMEM)
			prepare(&client, request);
		injection_arm(++nth);
		result = request(&client);
		injected = injection_disarm();
		if (result && !(injected && (result == -ENOMEM || result == -ENOBUFS))) {
			fprintf(stderr, "# failure %d: error %d: %s\n", nth, -result,
				client.message);
			abort();
		}
		refusals += result == -ENOMEM && *client.message;
		if (result != -ENOMEM)
			client_close(&client);
	}
	printf("# %d failures, of which the module refused %d\n", nth - 1, refusals);
	fflush(stdout);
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
	target_kill(target);
	EXPECT_TRUE(capture_works());
}

TEST(counters)
{
	if (!injection_enable())
		SKIP(return, NO_INJECTION);
	target = target_hold(work_briefly);
	EXPECT_GE(sweep(request_counter), 4);
	EXPECT_GE(sweep(request_attach), 3);
	target_kill(target);
}

static int stay(__attribute__((unused)) void *argument)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	return pause();
}

static pid_t *child;

static void work_fork_as_memory_fails(void)
{
	char *stack = shared_alloc(STACK_SIZE);
	int mark = open("/proc/thread-self/make-it-fail", O_WRONLY);

	NEED(write(mark, "1", 1) == 1);
	*child = clone(stay, stack + STACK_SIZE, CLONE_VM, NULL);
	NEED(write(mark, "0", 1) == 1 && *child > 0);
	work_briefly();
}

/*
 * A countdown would strike the module's allocation twice or never, since those before it vary in
 * number from fork to fork. So all that cannot sleep fail, which the fork itself survives.
 */
TEST(child_that_cannot_be_followed_is_a_gap)
{
	struct client client;

	if (!injection_enable())
		SKIP(return, NO_INJECTION);
	ASSERT_TRUE(shell("cd /sys/kernel/debug/failslab && echo Y >ignore-gfp-wait && "
			  "echo Y >task-filter && echo -1 >times && echo 100 >probability"));
	child = shared_alloc(sizeof(*child));
	target = target_hold(work_fork_as_memory_fails);
	filter = filter_in_program(BEFORE_EXEC, "/proc/self/exe");
	client_create(&client, MIB);
	ASSERT_EQ(0, request_trace(&client));
	calls_collect(&calls, &stream, &client, target);
	EXPECT_TRUE(shell("echo 0 >/sys/kernel/debug/failslab/probability"));
	EXPECT_EQ(TARGET_CALLS, calls.totals[BEFORE_EXEC]);
	EXPECT_EQ(*child, stream.gaps[TRACETOOL_GAP_NO_MEMORY].pid);
}

TESTS_NEED(machine_traces_to_memory)
TEST_HARNESS_MAIN
