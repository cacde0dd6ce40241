// SPDX-License-Identifier: GPL-2.0
/* The ABI is kept for ever: these numbers must never change. */
#include <stddef.h>

#include "lib/test.h"

#define EXPECT_SIZE(name, size) EXPECT_EQ(size, sizeof(struct tracetool_##name))
#define EXPECT_AT(name, field, offset) EXPECT_EQ(offset, offsetof(struct tracetool_##name, field))
/* The constants count up from @first, in this order. */
#define EXPECT_SEQUENCE(first, ...)                             \
	do {                                                    \
		const int values[] = { __VA_ARGS__ };           \
                                                                \
		for (size_t i = 0; i < ARRAY_SIZE(values); i++) \
			EXPECT_EQ((first) + i, values[i]);      \
	} while (0)

TEST(control_page_layout)
{
	EXPECT_SIZE(ring_control, 384);
	EXPECT_AT(ring_control, data_offset, 8);
	EXPECT_AT(ring_control, data_size, 16);
	EXPECT_AT(ring_control, head, 128);
	EXPECT_AT(ring_control, tail, 256);
}

TEST(record_layouts)
{
	EXPECT_SIZE(record, 8);
	EXPECT_AT(record, type, 4);
	EXPECT_SIZE(source, 48);
	EXPECT_AT(source, trace_id, 16);
	EXPECT_AT(source, trcconfigr, 20);
	EXPECT_AT(source, trcdevarch, 40);
	EXPECT_SIZE(trace, 32);
	EXPECT_AT(trace, size, 12);
	EXPECT_AT(trace, time_end, 24);
	EXPECT_SIZE(gap, 48);
	EXPECT_AT(gap, pid, 20);
	EXPECT_AT(gap, bytes, 24);
	EXPECT_SIZE(switch, 32);
	EXPECT_AT(switch, tid, 24);
	EXPECT_SIZE(clock, 32);
	EXPECT_AT(clock, counter, 16);
	EXPECT_SIZE(end, 48);
	EXPECT_AT(end, bytes_captured, 24);
	EXPECT_SIZE(filter, 24);
	EXPECT_AT(filter, fd, 16);
}

TEST(constants)
{
	EXPECT_SEQUENCE(1, TRACETOOL_CMD_SETUP, TRACETOOL_CMD_TRACE, TRACETOOL_CMD_STOP,
			TRACETOOL_CMD_PMC_ALLOCATE, TRACETOOL_CMD_PMC_RELEASE,
			TRACETOOL_CMD_PMC_ATTACH, TRACETOOL_CMD_PMC_DETACH, TRACETOOL_CMD_PMC_START,
			TRACETOOL_CMD_PMC_STOP, TRACETOOL_CMD_PMC_READ, TRACETOOL_CMD_PMC_WRITE);
	EXPECT_SEQUENCE(2, TRACETOOL_A_SESSION_FD, TRACETOOL_A_ABI_VERSION, TRACETOOL_A_RING_SIZE,
			TRACETOOL_A_PID, TRACETOOL_A_TRACE_FLAGS, TRACETOOL_A_CYCLE_THRESHOLD,
			TRACETOOL_A_SINK_SIZE, TRACETOOL_A_CPUS, TRACETOOL_A_FILTERS);
	EXPECT_SEQUENCE(0, TRACETOOL_RECORD_PAD, TRACETOOL_RECORD_SOURCE, TRACETOOL_RECORD_TRACE,
			TRACETOOL_RECORD_GAP, TRACETOOL_RECORD_SWITCH, TRACETOOL_RECORD_CLOCK,
			TRACETOOL_RECORD_END, TRACETOOL_RECORD_SAMPLE);
	EXPECT_SEQUENCE(1, TRACETOOL_GAP_RING_FULL, TRACETOOL_GAP_WRAP, TRACETOOL_GAP_SINK_ERROR,
			TRACETOOL_GAP_UNORDERED, TRACETOOL_GAP_PAUSED, TRACETOOL_GAP_NO_SOURCE,
			TRACETOOL_GAP_PRIVILEGED, TRACETOOL_GAP_SWITCHES, TRACETOOL_GAP_SWAP,
			TRACETOOL_GAP_NO_MEMORY, TRACETOOL_GAP_SINK_FULL);
	EXPECT_SEQUENCE(0, TRACETOOL_END_STOPPED, TRACETOOL_END_SINK_ERROR, TRACETOOL_END_SYSTEM);
	EXPECT_SEQUENCE(1, ffs(TRACETOOL_TRACE_ON_EXEC), ffs(TRACETOOL_TRACE_TIMESTAMPS),
			ffs(TRACETOOL_TRACE_CYCLES), ffs(TRACETOOL_TRACE_RETURN_STACK),
			ffs(TRACETOOL_TRACE_SWITCHES), ffs(TRACETOOL_TRACE_ALL),
			ffs(TRACETOOL_TRACE_KERNEL), ffs(TRACETOOL_TRACE_LOSSLESS));
	EXPECT_SEQUENCE(1, ffs(TRACETOOL_PIECE_FIRST), ffs(TRACETOOL_PIECE_LAST),
			ffs(TRACETOOL_PIECE_ORDERED));
}

TEST_HARNESS_MAIN
