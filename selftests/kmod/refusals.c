// SPDX-License-Identifier: GPL-2.0
/* Each bad request gets its own error, and a line that names the cause and the remedy. */
#include <linux/capability.h>
#include <sched.h>
#include <sys/syscall.h>

#include "lib/test.h"

#define KTHREADD 2
#define RING TRACETOOL_RING_SIZE_MIN

TEST(unprivileged_user)
{
	struct client client;

	ASSERT_EQ(0, setuid(NOBODY));
	client_open(&client);
	EXPECT_REFUSAL(&client, client_setup(&client, RING), EPERM, "run as root");
}

static void keep_capabilities(uint64_t mask)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[] = {
		{ .effective = mask, .permitted = mask },
		{ .effective = mask >> 32, .permitted = mask >> 32 },
	};

	NEED(!syscall(SYS_capset, &header, data));
}

TEST(two_capabilities_are_enough_and_both_needed)
{
	struct client client;

	keep_capabilities(1ULL << CAP_PERFMON | 1ULL << CAP_SYS_PTRACE);
	EXPECT_TRUE(capture_works());
	keep_capabilities(1ULL << CAP_PERFMON);
	client_open(&client);
	EXPECT_REFUSAL(&client, client_setup(&client, RING), EPERM, "CAP_SYS_PTRACE");
}

TEST(root_of_a_user_namespace)
{
	struct client client;

	client_create(&client, RING);
	ASSERT_EQ(0, unshare(CLONE_NEWUSER));
	EXPECT_REFUSAL(&client, client_trace(&client, getpid(), 0), EPERM, "no permission");
}

TEST(pid_namespace)
{
	struct client client;
	pid_t child;

	ASSERT_EQ(0, unshare(CLONE_NEWPID));
	child = fork();
	if (!child) {
		client_create(&client, RING);
		NEED(client_trace(&client, getpid(), 0) == -EOPNOTSUPP);
		_exit(!strstr(client.message, "outside the container"));
	}
	target_wait(child);
}

TEST(another_abi_version)
{
	struct client client;
	int result;

	client_open(&client);
	result = client_request(&client, TRACETOOL_CMD_SETUP, { TRACETOOL_A_ABI_VERSION, 99 });
	EXPECT_REFUSAL(&client, result, EPROTO, "version 99 and tracetool.ko has 1");
}

TEST(not_a_session)
{
	struct client client;

	client_open(&client);
	EXPECT_REFUSAL(&client, client_send(&client, TRACETOOL_CMD_STOP, &(struct attribute){}),
		       EBADF, TRACETOOL_DEVICE);
	client.fd = STDOUT_FILENO;
	EXPECT_REFUSAL(&client, client_stop(&client), EBADF, TRACETOOL_DEVICE);
}

TEST(bad_ring_sizes)
{
	const uint64_t sizes[] = { 0, RING / 2, 3 * RING, 2 * TRACETOOL_RING_SIZE_MAX, 1ULL << 63 };
	struct client client;

	client_open(&client);
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		EXPECT_REFUSAL(&client, client_setup(&client, sizes[i]), EINVAL,
			       "power of two from 64 KiB to 1024 MiB");
	EXPECT_EQ(0, client_setup(&client, RING));
}

static int trace_with(struct client *client, uint16_t type, uint64_t value)
{
	return client_request(client, TRACETOOL_CMD_TRACE, { TRACETOOL_A_PID, getpid() },
			      { type, value });
}

TEST(bad_options)
{
	struct client client;

	client_create(&client, RING);
	EXPECT_REFUSAL(&client, client_request(&client, TRACETOOL_CMD_TRACE), EINVAL, "no process");
	EXPECT_REFUSAL(&client, trace_with(&client, TRACETOOL_A_TRACE_FLAGS, 1U << 31), EINVAL,
		       "flags 0x80000000");
	EXPECT_REFUSAL(&client, trace_with(&client, TRACETOOL_A_CYCLE_THRESHOLD, 4096), EINVAL,
		       "at most 4095");
	EXPECT_REFUSAL(&client, trace_with(&client, TRACETOOL_A_SINK_SIZE, 4 * KIB), EINVAL,
		       "a sink of 4096 bytes");
	EXPECT_REFUSAL(&client, trace_with(&client, __TRACETOOL_A_COUNT, 0), EINVAL, "attribute");
	EXPECT_REFUSAL(&client, trace_with(&client, TRACETOOL_A_RING_SIZE, RING), EINVAL,
		       "attribute");
	EXPECT_EQ(-EOPNOTSUPP, client_request(&client, __TRACETOOL_CMD_COUNT));
}

static int trace_all_with(struct client *client, uint32_t flags, struct attribute attribute)
{
	return client_request(client, TRACETOOL_CMD_TRACE,
			      { TRACETOOL_A_TRACE_FLAGS, TRACETOOL_TRACE_ALL | flags }, attribute);
}

TEST(scopes_that_conflict)
{
	const struct attribute none = {};
	struct client client;

	client_create(&client, RING);
	EXPECT_REFUSAL(&client, client_trace(&client, getpid(), TRACETOOL_TRACE_ALL), EINVAL,
		       "choose one");
	EXPECT_REFUSAL(&client, trace_all_with(&client, TRACETOOL_TRACE_ON_EXEC, none), EINVAL,
		       "cannot wait for an exec");
	EXPECT_REFUSAL(&client, trace_all_with(&client, TRACETOOL_TRACE_LOSSLESS, none), EINVAL,
		       "system-wide capture cannot be lossless");
	EXPECT_REFUSAL(&client,
		       client_trace(&client, 1, TRACETOOL_TRACE_LOSSLESS | TRACETOOL_TRACE_KERNEL),
		       EINVAL, "kernel trace cannot be lossless");
	EXPECT_REFUSAL(&client, client_trace(&client, getpid(), TRACETOOL_TRACE_LOSSLESS), EINVAL,
		       "its own reader");
}

static int trace_on(struct client *client, const uint32_t *cpus, size_t size)
{
	return trace_all_with(client, 0, (struct attribute){ TRACETOOL_A_CPUS, size, cpus });
}

TEST(bad_sets_of_cpus)
{
	const uint32_t cpus[512] = { [511] = 1 };
	struct client client;

	client_create(&client, RING);
	EXPECT_REFUSAL(&client, trace_on(&client, cpus, 0), EINVAL, "none of those CPUs");
	EXPECT_REFUSAL(&client, trace_on(&client, cpus, 8), EINVAL, "none of those CPUs");
	EXPECT_REFUSAL(&client, trace_on(&client, cpus, 3), EINVAL, "whole 32-bit words");
	EXPECT_REFUSAL(&client, trace_on(&client, cpus, sizeof(cpus)), EINVAL, "no CPU 16352");
}

static int trace_within(struct client *client, const struct tracetool_filter *filters, size_t size)
{
	return client_request(client, TRACETOOL_CMD_TRACE, { TRACETOOL_A_PID, getpid() },
			      { TRACETOOL_A_FILTERS, size, filters });
}

TEST(bad_filters)
{
	struct tracetool_filter filters[TRACETOOL_FILTERS_MAX + 1] = {};
	const size_t one = sizeof(*filters);
	struct client client;

	client_create(&client, RING);
	EXPECT_REFUSAL(&client, trace_within(&client, filters, 0), EINVAL, "have 0 bytes");
	EXPECT_REFUSAL(&client, trace_within(&client, filters, one + 4), EINVAL, "have 28 bytes");
	EXPECT_REFUSAL(&client, trace_within(&client, filters, sizeof(filters)), EINVAL,
		       "at most 8");
	EXPECT_REFUSAL(&client, trace_within(&client, filters, one), EINVAL, "is empty");
	filters[0] = (struct tracetool_filter){ .end = 4, .fd = client.fd };
	EXPECT_REFUSAL(&client, trace_within(&client, filters, one), EBADF, "not a regular file");
	filters[0].fd = INT32_MAX;
	EXPECT_REFUSAL(&client, trace_within(&client, filters, one), EBADF, "not a regular file");
	EXPECT_REFUSAL(
		&client,
		trace_all_with(&client, 0, (struct attribute){ TRACETOOL_A_FILTERS, one, filters }),
		EINVAL, "cannot filter by file");
	filters[0].reserved = 1;
	EXPECT_REFUSAL(&client, trace_within(&client, filters, one), EINVAL, "does not know");
}

TEST(no_such_process_leaves_the_session_usable)
{
	const pid_t pids[] = { 0, -1, KTHREADD, INT32_MAX };
	struct target target = target_hold(work_briefly);
	struct client client;

	client_create(&client, RING);
	for (size_t i = 0; i < ARRAY_SIZE(pids); i++)
		EXPECT_REFUSAL(&client, client_trace(&client, pids[i], 0), ESRCH,
			       "no user process");
	EXPECT_EQ(0, client.control->head);
	EXPECT_EQ(0, client_trace(&client, target.pid, 0));
}

TEST(commands_out_of_order)
{
	struct target target = target_hold(work_briefly);
	struct client client;

	client_open(&client);
	EXPECT_REFUSAL(&client, client_trace(&client, target.pid, 0), EINVAL, "set it up first");
	ASSERT_EQ(0, client_setup(&client, RING));
	EXPECT_REFUSAL(&client, client_setup(&client, RING), EINVAL, "already set up");
	EXPECT_REFUSAL(&client, client_stop(&client), EINVAL, "nothing to stop");
	ASSERT_EQ(0, client_trace(&client, target.pid, 0));
	EXPECT_EQ(0, client_stop(&client));
	EXPECT_EQ(0, client_stop(&client));
	EXPECT_REFUSAL(&client, client_trace(&client, target.pid, 0), EINVAL, "only once");
}

TEST(second_session_waits_for_the_first_to_stop)
{
	struct target target = target_hold(work_briefly);
	struct client first, second;

	client_create(&first, RING);
	client_create(&second, RING);
	ASSERT_EQ(0, client_trace(&first, target.pid, 0));
	EXPECT_REFUSAL(&second, client_trace(&second, target.pid, 0), EBUSY, "another capture");
	ASSERT_EQ(0, client_stop(&first));
	EXPECT_EQ(0, client_trace(&second, target.pid, 0));
}

TEST(debugger_on_each_device)
{
	static struct hardware hardware;
	struct client client;

	if (!hardware_map(&hardware))
		SKIP(return, HARDWARE_UNSEEN);
	client_create(&client, RING);
	for (unsigned int i = 0; i < hardware.count; i++) {
		const struct component *component = &hardware.components[i];

		component_set_debugger(component, true);
		EXPECT_REFUSAL(&client, trace_with(&client, TRACETOOL_A_SINK_SIZE, MIB), EBUSY,
			       component->name);
		EXPECT_NE(NULL, strstr(client.message, "external debugger"));
		EXPECT_EQ(0, hardware_in_use(&hardware));
		component_set_debugger(component, false);
	}
	EXPECT_TRUE(capture_works());
}

TESTS_NEED(machine_traces)
TEST_HARNESS_MAIN
