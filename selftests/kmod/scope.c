// SPDX-License-Identifier: GPL-2.0
/* Running processes, the whole system, some CPUs, and the kernel. */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

#include "lib/test.h"

#define RING (4 * MIB)
/* With this sink a segment of kernel trace lasts 400 ms, or until it has filled half a block. */
#define LARGE_SINK (128 * MIB)
#define SEGMENT_AGE_NS 400000000
#define SEGMENT_BYTES (2 * MIB)
#define SPIN_US 400000

static struct stream stream;
static struct calls calls;

static struct service {
	sem_t attached, detached, reached;
	volatile bool spinning;
} * service;

static void service_wait_for_threads(void)
{
	for (int i = 0; i < TARGET_THREADS; i++)
		NEED(!sem_wait(&service->reached));
}

static void service_let_threads_go(sem_t *signal)
{
	for (int i = 0; i < TARGET_THREADS; i++)
		NEED(!sem_post(signal));
}

/* The first is in user space when the session starts, and so meets no probe. */
static void *serve(void *is_first)
{
	sem_post(&service->reached);
	while (is_first && service->spinning)
		;
	if (!is_first)
		NEED(!sem_wait(&service->attached));
	work_briefly();
	sem_post(&service->reached);
	NEED(!sem_wait(&service->detached));
	work_call(AFTER_EXEC, TARGET_CALLS);
	return NULL;
}

static int service_event;

/* Unlike most calls, epoll_wait() fails if its thread is so much as stopped and continued. */
static void work_as_service(void)
{
	struct epoll_event event = { .events = EPOLLIN };
	pthread_t threads[TARGET_THREADS];
	int epoll = epoll_create1(0);

	NEED(!epoll_ctl(epoll, EPOLL_CTL_ADD, service_event, &event));
	for (int i = 0; i < TARGET_THREADS; i++)
		NEED(!pthread_create(&threads[i], NULL, serve, i ? NULL : service));
	NEED(epoll_wait(epoll, &event, 1, -1) == 1);
	for (int i = 0; i < TARGET_THREADS; i++)
		NEED(!pthread_join(threads[i], NULL));
}

static struct target service_start(void)
{
	struct target target;

	service = shared_alloc(sizeof(*service));
	service->spinning = true;
	NEED(!sem_init(&service->attached, true, 0) && !sem_init(&service->detached, true, 0) &&
	     !sem_init(&service->reached, true, 0));
	service_event = eventfd(0, 0);
	target = target_hold(work_as_service);
	target_release(target);
	service_wait_for_threads();
	return target;
}

TEST(attach_to_existing_threads_and_detach)
{
	struct target target = service_start();
	struct client client;

	client_create(&client, RING);
	ASSERT_EQ(0, client_trace(&client, target.pid, 0));
	service->spinning = false;
	service_let_threads_go(&service->attached);
	service_wait_for_threads();
	ASSERT_EQ(0, client_stop(&client));
	service_let_threads_go(&service->detached);
	ASSERT_EQ(0, eventfd_write(service_event, 1));
	target_wait(target.pid);

	stream_finish(&stream, &client);
	calls_decode(&calls, &stream);
	EXPECT_EQ(0, stream.gap_count);
	EXPECT_EQ(TARGET_THREADS, calls_threads_with(&calls, BEFORE_EXEC, TARGET_CALLS));
	EXPECT_EQ(0, calls.totals[AFTER_EXEC]);
}

TEST(whole_system_but_the_reader)
{
	struct target older = target_hold(setuid_is_possible() ? work_then_setuid : work_then_exec);
	struct target newer;
	struct client client;

	client_create(&client, RING);
	ASSERT_EQ(0, client_request(&client, TRACETOOL_CMD_TRACE,
				    { TRACETOOL_A_TRACE_FLAGS, TRACETOOL_TRACE_ALL }));
	work_briefly();
	newer = target_hold(work_then_exec);
	target_release(newer);
	target_wait(newer.pid);
	calls_collect(&calls, &stream, &client, older);
	EXPECT_EQ(0, stream.gap_count);
	EXPECT_EQ(0, calls.kernel_entries);
	EXPECT_EQ(NULL, calls_of(&calls, getpid()));
	EXPECT_EQ(2 * TARGET_CALLS, calls.totals[BEFORE_EXEC]);
	EXPECT_EQ(2 * TARGET_CALLS, calls.totals[AFTER_EXEC]);
}

static void work_more_on_higher_cpus(void)
{
	for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++) {
		work_pin(cpu);
		work_call(BEFORE_EXEC, 1L << cpu);
	}
}

/* Returns the CPUs on which the target was traced. */
static uint64_t capture_on(uint32_t cpus, bool all)
{
	struct target target = target_hold(work_more_on_higher_cpus);
	struct attribute whom = { TRACETOOL_A_PID, target.pid };
	struct client client;

	if (all)
		whom = (struct attribute){ TRACETOOL_A_TRACE_FLAGS, TRACETOOL_TRACE_ALL };
	client_create(&client, RING);
	NEED(!client_request(&client, TRACETOOL_CMD_TRACE, whom, { TRACETOOL_A_CPUS, cpus }));
	stream = (struct stream){};
	calls_collect(&calls, &stream, &client, target);
	NEED(!stream.gap_count);
	return calls.totals[BEFORE_EXEC];
}

TEST(some_cpus)
{
	if (sysconf(_SC_NPROCESSORS_ONLN) < 3)
		SKIP(return, "it takes three CPUs");
	EXPECT_EQ(0x5, capture_on(0x5, false));
	EXPECT_EQ(0x2, capture_on(0x2, true));
}

static void work_across_a_swap(void)
{
	work_briefly();
	code_map(code_copy());
	work_briefly();
}

TEST(kernel_has_a_gap_at_a_swap_and_user_code_has_none)
{
	calls_capture(&calls, &stream, target_hold(work_across_a_swap), TRACETOOL_TRACE_KERNEL);
	EXPECT_GT(calls.kernel_entries, 0);
	EXPECT_EQ(2 * TARGET_CALLS, calls.totals[BEFORE_EXEC]);
	for (int reason = 0; reason < STREAM_REASONS; reason++)
		EXPECT_EQ(reason == TRACETOOL_GAP_SWAP, !!stream.gaps[reason].reason);
}

static void leave(int signal __attribute__((unused)))
{
	_exit(0);
}

static void spin_for_a_while(void)
{
	signal(SIGALRM, leave);
	ualarm(SPIN_US, 0);
	for (;;)
		work_briefly();
}

TEST(kernel_trace_is_swapped_only_when_it_needs_room)
{
	struct target target = target_hold(spin_for_a_while);
	struct client client;
	uint64_t needed;

	client_create(&client, RING);
	ASSERT_EQ(0, client_request(&client, TRACETOOL_CMD_TRACE, { TRACETOOL_A_PID, target.pid },
				    { TRACETOOL_A_TRACE_FLAGS, TRACETOOL_TRACE_KERNEL },
				    { TRACETOOL_A_SINK_SIZE, LARGE_SINK }));
	target_release(target);
	stream_follow(&stream, &client, target.pid);
	stream_finish(&stream, &client);
	needed = (stream.end.time - stream.first_clock.time) / SEGMENT_AGE_NS +
		 stream.trace_bytes / SEGMENT_BYTES;
	printf("# %u holes in %llu bytes\n", stream.gap_count, stream.end.bytes_captured);
	/* A segment that follows another in its block has less room, and may end in a wake-up. */
	EXPECT_GE(2 * needed + 4, stream.gap_count);
	EXPECT_EQ(0, stream.gaps[TRACETOOL_GAP_WRAP].reason);
	EXPECT_EQ(0, stream.gaps[TRACETOOL_GAP_SINK_FULL].reason);
}

static bool ran_on(unsigned int cpu, uint32_t tid)
{
	for (size_t i = 0; i < stream.switch_count; i++) {
		if (stream.switches[i].cpu == cpu && stream.switches[i].tid == tid)
			return true;
	}
	return false;
}

static pid_t hotplug_thread(unsigned int cpu)
{
	char text[64];
	FILE *found;

	snprintf(text, sizeof(text), "cd /proc && grep -lx cpuhp/%u [0-9]*/comm", cpu);
	found = popen(text, "r");
	NEED(found && fgets(text, sizeof(text), found));
	pclose(found);
	return strtol(text, NULL, 10);
}

TEST_HOTPLUG(kernel_threads_while_a_cpu_goes_and_comes)
{
	const uint32_t flags =
		TRACETOOL_TRACE_ALL | TRACETOOL_TRACE_KERNEL | TRACETOOL_TRACE_SWITCHES;
	const unsigned int last = sysconf(_SC_NPROCESSORS_CONF) - 1;
	pid_t thread = hotplug_thread(last);
	struct client client;

	client_create(&client, RING);
	ASSERT_EQ(0,
		  client_request(&client, TRACETOOL_CMD_TRACE, { TRACETOOL_A_TRACE_FLAGS, flags },
				 { TRACETOOL_A_CPUS, 1U << last }));
	EXPECT_TRUE(set_last_cpu_online(false));
	EXPECT_TRUE(set_last_cpu_online(true));
	stream_finish(&stream, &client);
	EXPECT_TRUE(ran_on(last, thread));
	EXPECT_GT(stream.trace_bytes, 0);
	EXPECT_EQ(0, stream.gaps[TRACETOOL_GAP_NO_SOURCE].reason);
}

TESTS_NEED(machine_traces_to_memory)
TEST_HARNESS_MAIN
