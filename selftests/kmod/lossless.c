// SPDX-License-Identifier: GPL-2.0
/* A reader that is behind holds the targets, which notice nothing, and are never left held. */
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/ioctl.h>

#include "lib/test.h"

#define THREADS 4
#define CHILDREN 4
#define ROUNDS 60
#define ROUND_CALLS 250
#define STALL_SECONDS 3
/* Each is a switch at least: more than the ring and the module's log hold together. */
#define TURNS 7000
#define RETRY_US 20000

static struct stream stream;
static struct calls calls;
static volatile uint64_t *progress;

static void trace_lossless(struct client *client, pid_t pid, uint32_t flags, uint64_t sink_size)
{
	client_create(client, TRACETOOL_RING_SIZE_MIN);
	NEED(!client_request(client, TRACETOOL_CMD_TRACE, { TRACETOOL_A_PID, pid },
			     { TRACETOOL_A_TRACE_FLAGS, TRACETOOL_TRACE_LOSSLESS | flags },
			     { TRACETOOL_A_SINK_SIZE, sink_size }));
}

static void wait_until_held(pid_t pid)
{
	char command[96];

	snprintf(command, sizeof(command), "grep -q tracetool_hold /proc/%d/task/*/wchan", pid);
	while (!shell(command)) {
		/* It is an error if it has got to its end. */
		NEED(waitpid(pid, NULL, WNOHANG) <= 0);
		usleep(RETRY_US);
	}
}

static struct target start_and_hold(struct client *client, void (*work)(void))
{
	struct target target;

	progress = shared_alloc(sizeof(*progress));
	target = target_hold(work);
	trace_lossless(client, target.pid, 0, TRACETOOL_SINK_SIZE_MIN);
	target_release(target);
	wait_until_held(target.pid);
	return target;
}

static void wait_for_progress(void)
{
	for (uint64_t before = *progress; *progress == before;)
		usleep(RETRY_US);
}

/* Each mapping ends a segment, so that a late timer cannot make this small sink wrap. */
static void *work_in_rounds(void *unused)
{
	int copy = code_copy();

	for (int round = 0; round < ROUNDS; round++) {
		work_call(BEFORE_EXEC, ROUND_CALLS);
		code_map(copy);
	}
	return unused;
}

static void work_in_threads_and_children(void)
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		NEED(!pthread_create(&threads[i], NULL, work_in_rounds, NULL));
	for (int i = 0; i < CHILDREN; i++) {
		pid_t child = fork();

		if (!child) {
			work_in_rounds(NULL);
			work_exec(after_path());
		}
		target_wait(child);
	}
	for (int i = 0; i < THREADS; i++)
		NEED(!pthread_join(threads[i], NULL));
}

TEST(stalled_reader_loses_nothing_across_threads_fork_and_exec)
{
	struct client client;
	struct target target = start_and_hold(&client, work_in_threads_and_children);
	int status;

	sleep(STALL_SECONDS);
	EXPECT_EQ(0, waitpid(target.pid, &status, WNOHANG | WUNTRACED | WCONTINUED));
	/* One ring's worth at a time, so that they are held again and again. */
	do {
		usleep(5 * RETRY_US);
		stream_read(&stream, &client);
	} while (!waitpid(target.pid, &status, WNOHANG | WUNTRACED | WCONTINUED));
	EXPECT_EQ(0, status);
	stream_finish(&stream, &client);
	calls_decode(&calls, &stream);
	EXPECT_EQ(0, stream.gap_count);
	EXPECT_GT(stream.held, STALL_SECONDS * 900000000ULL);
	EXPECT_EQ(THREADS + CHILDREN,
		  calls_threads_with(&calls, BEFORE_EXEC, ROUNDS * ROUND_CALLS));
	EXPECT_EQ(CHILDREN, calls_threads_with(&calls, AFTER_EXEC, TARGET_CALLS));
}

/* It makes no system call, so only an interrupt can catch it. */
static void work_spin(void)
{
	for (;;)
		++*progress;
}

TEST(spinning_target_is_held_until_the_stop)
{
	struct client client;
	struct target target = start_and_hold(&client, work_spin);
	uint64_t held_at = *progress;

	sleep(1);
	EXPECT_EQ(held_at, *progress);
	ASSERT_EQ(0, client_stop(&client));
	wait_for_progress();
	target_kill(target);
	stream_finish(&stream, &client);
	EXPECT_EQ(0, stream.gaps[TRACETOOL_GAP_RING_FULL].reason);
}

TEST(held_target_can_be_killed)
{
	struct client client;

	target_kill(start_and_hold(&client, work_spin));
	stream_finish(&stream, &client);
	EXPECT_EQ(0, stream.gaps[TRACETOOL_GAP_RING_FULL].reason);
}

static struct target victim;
static struct client inherited;

static void work_as_stalled_tool(void)
{
	struct client client = inherited;

	if (!client.socket)
		client_create(&client, TRACETOOL_RING_SIZE_MIN);
	NEED(!client_request(&client, TRACETOOL_CMD_TRACE, { TRACETOOL_A_PID, victim.pid },
			     { TRACETOOL_A_TRACE_FLAGS, TRACETOOL_TRACE_LOSSLESS },
			     { TRACETOOL_A_SINK_SIZE, TRACETOOL_SINK_SIZE_MIN }));
	target_release(victim);
	pause();
}

static void kill_the_tool_of_a_held_target(void)
{
	struct target tool;

	progress = shared_alloc(sizeof(*progress));
	victim = target_hold(work_spin);
	tool = target_hold(work_as_stalled_tool);
	if (inherited.socket)
		client_close(&inherited);
	target_release(tool);
	wait_until_held(victim.pid);
	target_kill(tool);
	wait_for_progress();
	target_kill(victim);
}

TEST(target_goes_on_when_the_tool_is_killed)
{
	kill_the_tool_of_a_held_target();
	EXPECT_TRUE(capture_works());
}

TEST(even_if_the_target_keeps_the_session_open)
{
	client_create(&inherited, TRACETOOL_RING_SIZE_MIN);
	kill_the_tool_of_a_held_target();
	EXPECT_TRUE(capture_works());
}

static sem_t turns[2];

static void *take_turns(void *is_second)
{
	for (int i = 0; i < TURNS; i++)
		NEED(!sem_post(&turns[!is_second]) && !sem_wait(&turns[!!is_second]));
	return NULL;
}

static void work_switch_often(void)
{
	pthread_t thread;

	work_pin(0);
	NEED(!sem_init(&turns[0], false, 0) && !sem_init(&turns[1], false, 0));
	NEED(!pthread_create(&thread, NULL, take_turns, turns));
	take_turns(NULL);
	NEED(!pthread_join(thread, NULL));
}

TEST(switch_records_hold_the_targets_too)
{
	struct target target = target_hold(work_switch_often);
	struct client client;

	trace_lossless(&client, target.pid, TRACETOOL_TRACE_SWITCHES, TRACETOOL_SINK_SIZE_DEFAULT);
	target_release(target);
	wait_until_held(target.pid);
	stream_follow(&stream, &client, target.pid);
	stream_finish(&stream, &client);
	EXPECT_EQ(0, stream.gap_count);
	EXPECT_GT(stream.switch_count, TURNS - 1);
}

static int pipe_ends[2];
static char page[4 * KIB], three_pages[3 * sizeof(page)];

static void *write_and_exit(void *unused)
{
	_exit(write(pipe_ends[1], three_pages, sizeof(three_pages)) != sizeof(three_pages));
	return unused;
}

static void wait_until_pipe_is_full(void)
{
	for (int bytes = 0; !bytes; usleep(RETRY_US))
		NEED(!ioctl(pipe_ends[0], FIONREAD, &bytes));
}

static void work_spin_beside_a_long_write(void)
{
	pthread_t thread;

	NEED(!pthread_create(&thread, NULL, write_and_exit, NULL));
	wait_until_pipe_is_full();
	work_spin();
}

/* The writer wakes and sleeps again within its call, with the module's work still ahead of it. */
TEST(unload_while_a_caught_thread_sleeps_in_the_kernel)
{
	struct client client;
	struct target target;

	if (!getenv("TRACETOOL_KO"))
		SKIP(return, "TRACETOOL_KO does not name the module's file");
	ASSERT_EQ(0, pipe(pipe_ends));
	if (fcntl(pipe_ends[0], F_SETPIPE_SZ, sizeof(page)) != sizeof(page))
		SKIP(return, "pages are larger than 4 KiB");
	target = start_and_hold(&client, work_spin_beside_a_long_write);
	ASSERT_EQ(sizeof(page), read(pipe_ends[0], page, sizeof(page)));
	wait_until_pipe_is_full();
	client_close(&client);
	ASSERT_TRUE(module_unload());
	ASSERT_EQ(sizeof(page), read(pipe_ends[0], page, sizeof(page)));
	target_wait(target.pid);
	ASSERT_TRUE(shell("insmod \"$TRACETOOL_KO\""));
}

TESTS_NEED(machine_traces_to_memory)
TEST_HARNESS_MAIN
