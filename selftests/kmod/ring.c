// SPDX-License-Identifier: GPL-2.0
/* The ring, its records, and the account of what does not fit in it. */
#include <poll.h>
#include <sys/mman.h>
#include <time.h>

#include "lib/test.h"

#define RING TRACETOOL_RING_SIZE_MIN
#define NS_PER_SECOND 1000000000ULL
/* Each call and each return is an address, so this is over 3 MiB of trace. */
#define MANY_CALLS (3 * MIB / 2)

#define TRCCONFIGR_CCI (1U << 4)
#define TRCCONFIGR_TS (1U << 11)
#define TRCCONFIGR_RS (1U << 12)
#define ARCHID_ETE 0x5a13
#define TRCCONFIGR_OPTIONS (TRCCONFIGR_CCI | TRCCONFIGR_TS | TRCCONFIGR_RS)

static struct stream stream;
static struct calls calls;

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC_RAW, &time);
	return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static void work_hard(void)
{
	work_call(BEFORE_EXEC, MANY_CALLS);
}

TEST(mapping)
{
	const size_t page = getpagesize();
	struct client client;

	client_open(&client);
	EXPECT_EQ(MAP_FAILED, mmap(NULL, page, PROT_READ, MAP_SHARED, client.fd, 0));
	EXPECT_EQ(POLLERR, client_poll(&client, 0));
	client_create(&client, RING);
	EXPECT_EQ(TRACETOOL_ABI_VERSION, client.control->abi_version);
	EXPECT_EQ(page, client.control->data_offset);
	EXPECT_EQ(RING, client.control->data_size);
	EXPECT_EQ(MAP_FAILED, mmap(NULL, 2 * page + RING, PROT_READ, MAP_SHARED, client.fd, 0));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, page, PROT_READ, MAP_SHARED, client.fd, page));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, page, PROT_READ, MAP_PRIVATE, client.fd, 0));
}

static void work_then_sleep(void)
{
	work_briefly();
	pause();
}

TEST(trace_arrives_without_a_stop)
{
	struct target target = target_hold(work_then_sleep);
	struct client client;

	client_create(&client, RING);
	EXPECT_EQ(0, client_poll(&client, 0));
	ASSERT_EQ(0, client_trace(&client, target.pid, 0));
	target_release(target);
	do {
		ASSERT_EQ(POLLIN, client_poll(&client, -1));
		stream_read(&stream, &client);
		calls_decode(&calls, &stream);
	} while (calls.totals[BEFORE_EXEC] < TARGET_CALLS);
	stream_finish(&stream, &client);
	EXPECT_EQ(POLLHUP, client_poll(&client, 0));
	EXPECT_EQ(TRACETOOL_END_STOPPED, stream.end.reason);
}

TEST(sources_and_clocks)
{
	const struct tracetool_clock *first = &stream.first_clock, *last = &stream.last_clock;
	uint64_t before = now(), counted;

	calls_capture(&calls, &stream, target_hold(work_briefly), 0);
	ASSERT_EQ(sysconf(_SC_NPROCESSORS_ONLN), stream.source_count);
	for (unsigned int i = 0; i < stream.source_count; i++) {
		EXPECT_EQ(i, stream.sources[i].cpu);
		EXPECT_EQ((uint16_t)stream.sources[i].trcdevarch == ARCHID_ETE ?
				  TRACETOOL_PROTOCOL_ETE :
				  TRACETOOL_PROTOCOL_ETMV4,
			  stream.sources[i].protocol);
		EXPECT_NE(TRACETOOL_TID_NOT_TRACED, stream.sources[i].tid_field);
		EXPECT_EQ(0, stream.sources[i].trcconfigr & TRCCONFIGR_OPTIONS);
	}
	EXPECT_EQ(0, calls.timestamps + calls.cycle_counts + stream.switch_count);

	EXPECT_LT(before, first->time);
	EXPECT_LT(stream.last->time_end, last->time);
	EXPECT_LT(last->time, now());
	counted = (last->counter - first->counter) * 1e9 / last->frequency;
	EXPECT_LT(llabs((long long)(counted - (last->time - first->time))), NS_PER_SECOND / 1000);
}

TEST(timestamps_and_cycle_counts)
{
	calls_capture(&calls, &stream, target_hold(work_briefly),
		      TRACETOOL_TRACE_TIMESTAMPS | TRACETOOL_TRACE_CYCLES);
	EXPECT_EQ(TRCCONFIGR_TS | TRCCONFIGR_CCI,
		  stream.sources[0].trcconfigr & TRCCONFIGR_OPTIONS);
	EXPECT_EQ(TARGET_CALLS, calls.totals[BEFORE_EXEC]);
	EXPECT_GT(calls.timestamps, 0);
	EXPECT_GT(calls.cycle_counts, 0);
}

TEST(return_stack)
{
	calls_capture(&calls, &stream, target_hold(work_briefly), TRACETOOL_TRACE_RETURN_STACK);
	EXPECT_EQ(TRCCONFIGR_RS, stream.sources[0].trcconfigr & TRCCONFIGR_OPTIONS);
	EXPECT_GT(stream.trace_bytes, 0);
}

/* Nothing is read until the target has gone. stream.c checks that the bytes add up. */
static void capture_unread(uint64_t sink_size)
{
	struct target target = target_hold(work_hard);
	struct client client;

	client_create(&client, RING);
	NEED(!client_request(&client, TRACETOOL_CMD_TRACE, { TRACETOOL_A_PID, target.pid },
			     { TRACETOOL_A_SINK_SIZE, sink_size }));
	target_release(target);
	target_wait(target.pid);
	stream_finish(&stream, &client);
}

TEST(stalled_reader_loses_nothing_while_the_sink_has_room)
{
	capture_unread(TRACETOOL_SINK_SIZE_DEFAULT);
	EXPECT_EQ(0, stream.gap_count);
	EXPECT_GE(stream.trace_bytes, 2 * MANY_CALLS);
}

TEST(stalled_reader_is_told_what_it_lost)
{
	const struct tracetool_gap *gap = &stream.gaps[TRACETOOL_GAP_RING_FULL];

	capture_unread(MIB);
	EXPECT_LE(stream.trace_bytes, MIB + RING);
	EXPECT_GT(gap->bytes, 0);
	/* Only a sink of its own has one CPU's trace. */
	if (stream.sources->header.flags & TRACETOOL_SOURCE_FORMATTED)
		EXPECT_EQ(TRACETOOL_NO_CPU, gap->cpu);
	EXPECT_LT(gap->time_start, gap->time_end);
	/* So small a sink overfills when a timer is late, and that loss has no size. */
	if (!stream.gaps[TRACETOOL_GAP_WRAP].reason && !stream.gaps[TRACETOOL_GAP_SINK_FULL].reason)
		EXPECT_GE(stream.trace_bytes + gap->bytes, 2 * MANY_CALLS);
}

static void scribble(struct client *client, uint64_t head, unsigned int *seed)
{
	uint32_t *words = (uint32_t *)client->control;

	for (size_t i = 0; i < sizeof(*client->control) / sizeof(*words); i++)
		words[i] = rand_r(seed);
	/* Half the time a tail that is near the truth, which the module has to believe. */
	if (rand_r(seed) % 2)
		client->control->tail = head + 4 * RING - rand_r(seed) % (5 * RING);
}

TEST(scribbled_control_page)
{
	struct target target = target_hold(work_for_ever);
	uint64_t head = 0;
	struct client client;
	unsigned int seed = 1;

	client_create(&client, RING);
	ASSERT_EQ(0, client_trace(&client, target.pid, 0));
	target_release(target);
	while (head < 4 * RING) {
		uint64_t seen = client.control->head;

		/* Only the module leaves so small a head. */
		if (seen < UINT32_MAX)
			head = seen;
		scribble(&client, head, &seed);
		client_poll(&client, 0);
		usleep(1000);
	}
	EXPECT_EQ(0, client_stop(&client));
	client_close(&client);
	target_kill(target);
	EXPECT_TRUE(capture_works());
}

TESTS_NEED(machine_traces_to_memory)
TEST_HARNESS_MAIN
