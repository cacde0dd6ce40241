// SPDX-License-Identifier: GPL-2.0
/* Generated code is reported when it changes, and ends a segment only if it replaces other code. */
#include <pthread.h>
#include <sys/mman.h>

#include "lib/test.h"

#define ROUNDS 200
#define REWRITERS 3
#define SESSIONS 3
/* With so little trace, the module's timer has twice this period. */
#define TIMER_PERIOD_NS 2000000
#define RW (PROT_READ | PROT_WRITE)

static struct stream stream;

/* The target inherits this, so the test knows its address. It is never run. */
static uint32_t *page;

static void protect(int protection)
{
	NEED(!mprotect(page, getpagesize(), protection));
}

static void store(unsigned int index, uint32_t value)
{
	page[index] = value;
	__builtin___clear_cache((char *)&page[index], (char *)&page[index + 1]);
}

static void flip(unsigned int stride, unsigned int step)
{
	for (unsigned int round = 0; round < ROUNDS; round++) {
		protect(RW);
		page[(size_t)round * stride] = 1 + round * step;
		protect(PROT_READ | PROT_EXEC);
	}
}

static void flip_unchanged(void)
{
	flip(0, 0);
}

static void flip_and_append(void)
{
	flip(1, 1);
}

static void flip_and_overwrite(void)
{
	flip(0, 1);
}

static void *rewrite(void *unused)
{
	for (uint32_t value = 1;; value++)
		store(value % 2, value);
	return unused;
}

static void rewrite_for_ever(void)
{
	pthread_t thread;

	protect(RW | PROT_EXEC);
	for (int i = 1; i < REWRITERS; i++)
		NEED(!pthread_create(&thread, NULL, rewrite, NULL));
	rewrite(NULL);
}

static struct target start(struct client *client, void (*work)(void))
{
	struct target target;

	page = mmap(NULL, getpagesize(), RW, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	NEED(page != MAP_FAILED);
	target = target_hold(work);
	client_create(client, TRACETOOL_RING_SIZE_MIN);
	NEED(!client_trace(client, target.pid, TRACETOOL_TRACE_CODE));
	stream = (struct stream){ .code_address = (uintptr_t)page };
	target_release(target);
	return target;
}

static void run(void (*work)(void))
{
	struct client client;

	stream_follow(&stream, &client, start(&client, work).pid);
	stream_finish(&stream, &client);
	NEED(!stream.gap_count);
}

/* An upper bound, which is far below ROUNDS unless the machine is slow. */
static uint64_t swaps_by_timer(void)
{
	return (stream.end.time - stream.first_clock.time) / TIMER_PERIOD_NS;
}

TEST(unchanged_code_is_reported_once)
{
	run(flip_unchanged);
	EXPECT_EQ(1, stream.code_count);
	EXPECT_EQ(1, stream.code_word);
	EXPECT_GT(swaps_by_timer() + ROUNDS / 2, stream.end.swaps);
}

TEST(code_that_is_appended_ends_no_segment)
{
	run(flip_and_append);
	EXPECT_EQ(ROUNDS, stream.code_count);
	EXPECT_GT(swaps_by_timer() + ROUNDS / 2, stream.end.swaps);
}

TEST(code_that_is_overwritten_ends_one_each_time)
{
	run(flip_and_overwrite);
	EXPECT_EQ(ROUNDS, stream.code_count);
	EXPECT_EQ(ROUNDS, stream.code_word);
	EXPECT_LE(ROUNDS, stream.end.swaps);
}

TEST(a_session_stops_while_threads_report)
{
	for (int i = 0; i < SESSIONS; i++) {
		struct client client;
		struct target target = start(&client, rewrite_for_ever);

		/* If this CPU needs no flush, the code is reported as unknown, and only once. */
		while (stream.code_count < ROUNDS && !stream.code_is_unknown) {
			client_poll(&client, -1);
			stream_read(&stream, &client);
		}
		if (i % 2)
			stream_finish(&stream, &client);
		client_close(&client);
		EXPECT_EQ(0, waitpid(target.pid, NULL, WNOHANG));
		target_kill(target);
	}
}

TESTS_NEED(machine_traces_to_memory)
TEST_HARNESS_MAIN
