// SPDX-License-Identifier: GPL-2.0
/* All of the targets' user code is in the trace, and nobody else's. */
#include <linux/sched.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>

#include "lib/test.h"

#define CHILDREN 4
#define SESSIONS 20

static struct stream stream;
static struct calls calls;

TEST(threads_that_switch_often_beside_a_busy_neighbour)
{
	struct target neighbour = target_hold(work_for_ever);

	target_release(neighbour);
	calls_capture(&calls, &stream, target_hold(work_in_threads), 0);
	EXPECT_EQ(0, stream.gap_count);
	EXPECT_GT(stream.trace_bytes, 3 * TRACETOOL_RING_SIZE_MIN);
	EXPECT_GT(stream.end.swaps, 1);
	EXPECT_EQ(TARGET_THREADS + 1, calls.thread_count);
	EXPECT_EQ(TARGET_THREADS, calls_threads_with(&calls, BEFORE_EXEC, TARGET_THREAD_CALLS));
	target_kill(neighbour);
}

/* Two processes on one CPU. The second ends when the first is killed. */
static void work_yield_for_ever(void)
{
	pid_t first = getpid();

	work_pin(sysconf(_SC_NPROCESSORS_CONF) - 1);
	NEED(fork() >= 0);
	while (getpid() == first || getppid() == first)
		sched_yield();
}

/* Each session patches the scheduler's code, here while another CPU is running it. */
TEST(sessions_that_start_while_neighbours_switch)
{
	struct target neighbours = target_hold(work_yield_for_ever);
	unsigned int whole = 0;

	target_release(neighbours);
	for (int i = 0; i < SESSIONS; i++)
		whole += capture_works();
	EXPECT_EQ(SESSIONS, whole);
	target_kill(neighbours);
}

static void work_in_descendants(void)
{
	for (int i = 0; i < CHILDREN; i++) {
		pid_t child = fork();

		if (child) {
			target_wait(child);
			break;
		}
	}
	work_briefly();
}

TEST(descendants)
{
	calls_capture(&calls, &stream, target_hold(work_in_descendants), 0);
	EXPECT_EQ(0, stream.gap_count);
	EXPECT_EQ(CHILDREN + 1, calls.thread_count);
	EXPECT_EQ(CHILDREN + 1, calls_threads_with(&calls, BEFORE_EXEC, TARGET_CALLS));
}

TEST(on_exec_leaves_out_the_launcher)
{
	calls_capture(&calls, &stream, target_hold(work_then_exec), TRACETOOL_TRACE_ON_EXEC);
	EXPECT_EQ(0, stream.gap_count);
	EXPECT_EQ(0, calls.totals[BEFORE_EXEC]);
	EXPECT_EQ(TARGET_CALLS, calls.totals[AFTER_EXEC]);
}

static void *exec_from_thread(void *unused)
{
	work_then_exec();
	return unused;
}

static void work_exec_in_thread(void)
{
	pthread_t thread;

	NEED(!pthread_create(&thread, NULL, exec_from_thread, NULL));
	pause();
}

TEST(thread_that_execs_takes_its_leaders_id)
{
	struct target target = target_hold(work_exec_in_thread);
	const struct thread_calls *leader;

	calls_capture(&calls, &stream, target, 0);
	leader = calls_of(&calls, target.pid);
	ASSERT_NE(NULL, leader);
	EXPECT_EQ(TARGET_CALLS, calls.totals[BEFORE_EXEC]);
	EXPECT_EQ(0, leader->markers[BEFORE_EXEC].count);
	EXPECT_EQ(TARGET_CALLS, leader->markers[AFTER_EXEC].count);
}

TEST(stops_at_a_setuid_program)
{
	const struct tracetool_gap *gap = &stream.gaps[TRACETOOL_GAP_PRIVILEGED];
	struct target target;

	if (!setuid_is_possible())
		SKIP(return, P_tmpdir " cannot hold a setuid program");
	target = target_hold(work_then_setuid);
	calls_capture(&calls, &stream, target, 0);
	EXPECT_EQ(TARGET_CALLS, calls.totals[BEFORE_EXEC]);
	EXPECT_EQ(0, calls.totals[AFTER_EXEC]);
	EXPECT_EQ(1, stream.gap_count);
	EXPECT_EQ(target.pid, gap->pid);
}

static void work_briefly_as(pid_t pid)
{
	struct clone_args args = {
		.exit_signal = SIGCHLD,
		.set_tid = (uintptr_t)&pid,
		.set_tid_size = 1,
	};
	pid_t child = syscall(SYS_clone3, &args, sizeof(args));

	if (!child) {
		work_briefly();
		_exit(0);
	}
	NEED(child == pid);
	target_wait(child);
}

TEST(reused_id_is_not_a_target)
{
	struct target target = target_hold(work_briefly);
	struct client client;

	client_create(&client, MIB);
	ASSERT_EQ(0, client_trace(&client, target.pid, 0));
	target_release(target);
	target_wait(target.pid);
	work_briefly_as(target.pid);
	stream_finish(&stream, &client);
	calls_decode(&calls, &stream);
	EXPECT_EQ(TARGET_CALLS, calls.totals[BEFORE_EXEC]);
}

TEST(switches_pair_up_on_each_cpu)
{
	struct target target = target_hold(work_on_each_cpu);
	struct tracetool_switch last[STREAM_CPUS_MAX] = {};

	calls_capture(&calls, &stream, target, TRACETOOL_TRACE_SWITCHES);
	for (size_t i = 0; i < stream.switch_count; i++) {
		const struct tracetool_switch *record = &stream.switches[i];

		ASSERT_LT(record->cpu, stream.source_count);
		EXPECT_GE(record->time, last[record->cpu].time);
		EXPECT_EQ(record->pid, record->tid);
		/* It is the target coming, or the target going. */
		EXPECT_EQ(target.pid, record->tid ?: last[record->cpu].tid);
		last[record->cpu] = *record;
	}
	for (unsigned int cpu = 0; cpu < stream.source_count; cpu++) {
		EXPECT_NE(0, last[cpu].time);
		EXPECT_EQ(0, last[cpu].tid);
	}
}

TEST_HOTPLUG(cpu_that_comes_and_goes)
{
	struct target target = target_hold(work_in_threads);
	struct client client;

	if (!set_last_cpu_online(false))
		SKIP(return, "no CPU can be taken offline");
	client_create(&client, 4 * MIB);
	EXPECT_EQ(0, client_trace(&client, target.pid, 0));
	target_release(target);
	for (int i = 1; i <= 5; i++)
		EXPECT_TRUE(set_last_cpu_online(i % 2));
	stream_follow(&stream, &client, target.pid);
	stream_finish(&stream, &client);
	calls_decode(&calls, &stream);
	EXPECT_EQ(sysconf(_SC_NPROCESSORS_CONF), stream.source_count);
	EXPECT_EQ(0, stream.gap_count);
	EXPECT_EQ(TARGET_THREADS, calls_threads_with(&calls, BEFORE_EXEC, TARGET_THREAD_CALLS));
}

TESTS_NEED(machine_traces_to_memory)
TEST_HARNESS_MAIN
