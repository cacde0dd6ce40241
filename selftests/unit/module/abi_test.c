// SPDX-License-Identifier: MIT
/* The module's ABI is kept for ever: lines may be added here, and none may change. */
#include <stddef.h>

#include "uapi/linux/tracetool_pmc.h"

#include "kselftest_harness.h"

struct field {
	size_t offset, size, wanted_offset;
};

#define AT(name, wanted)                                                    \
	{                                                                   \
		offsetof(layout, name), sizeof(((layout *)0)->name), wanted \
	}

/* The fields leave no hole, which pins their sizes, and makes every architecture agree. */
#define LAYOUT(name, wanted_size, ...)                                          \
	TEST(layout_of_##name)                                                  \
	{                                                                       \
		typedef struct tracetool_##name layout;                         \
		const struct field fields[] = { __VA_ARGS__ };                  \
		size_t end = 0;                                                 \
                                                                                \
		for (size_t i = 0; i < sizeof(fields) / sizeof(*fields); i++) { \
			EXPECT_EQ(fields[i].wanted_offset, fields[i].offset);   \
			EXPECT_EQ(end, fields[i].offset);                       \
			end += fields[i].size;                                  \
		}                                                               \
		EXPECT_EQ(wanted_size, end);                                    \
		EXPECT_EQ(wanted_size, sizeof(layout));                         \
	}

#define IS(name, wanted) EXPECT_EQ(wanted, TRACETOOL_##name)

LAYOUT(filter, 24, AT(start, 0), AT(end, 8), AT(fd, 16), AT(reserved, 20));
LAYOUT(ring_control, 384, AT(abi_version, 0), AT(reserved0, 4), AT(data_offset, 8),
       AT(data_size, 16), AT(reserved1, 24), AT(head, 128), AT(reserved2, 136), AT(tail, 256),
       AT(reserved3, 264));
LAYOUT(record, 8, AT(size, 0), AT(type, 4), AT(flags, 6));
LAYOUT(source, 48, AT(header, 0), AT(cpu, 8), AT(sink, 12), AT(trace_id, 16), AT(protocol, 17),
       AT(tid_field, 18), AT(reserved, 19), AT(trcconfigr, 20), AT(trcidr0, 24), AT(trcidr1, 28),
       AT(trcidr2, 32), AT(trcidr8, 36), AT(trcdevarch, 40), AT(trcauthstatus, 44));
LAYOUT(trace, 32, AT(header, 0), AT(sink, 8), AT(size, 12), AT(time_start, 16), AT(time_end, 24));
LAYOUT(gap, 48, AT(header, 0), AT(reason, 8), AT(cpu, 12), AT(sink, 16), AT(pid, 20), AT(bytes, 24),
       AT(time_start, 32), AT(time_end, 40));
LAYOUT(switch, 32, AT(header, 0), AT(time, 8), AT(cpu, 16), AT(pid, 20), AT(tid, 24),
       AT(reserved, 28));
LAYOUT(clock, 32, AT(header, 0), AT(time, 8), AT(counter, 16), AT(frequency, 24));
LAYOUT(hold, 24, AT(header, 0), AT(time_start, 8), AT(time_end, 16));
LAYOUT(code, 56, AT(header, 0), AT(time, 8), AT(start, 16), AT(size, 24), AT(pid, 32), AT(kind, 36),
       AT(inode, 40), AT(major, 48), AT(minor, 52));
LAYOUT(end, 48, AT(header, 0), AT(reason, 8), AT(reserved, 12), AT(time, 16),
       AT(bytes_captured, 24), AT(swaps, 32), AT(swaps_abandoned, 40));
LAYOUT(pmc_event, 32, AT(type, 0), AT(exclude, 4), AT(config, 8), AT(config1, 16), AT(config2, 24));
LAYOUT(sample, 56, AT(header, 0), AT(time, 8), AT(address, 16), AT(period, 24), AT(lost, 32),
       AT(id, 40), AT(cpu, 44), AT(pid, 48), AT(tid, 52));

TEST(enum_command)
{
	IS(CMD_UNSPEC, 0);
	IS(CMD_SETUP, 1);
	IS(CMD_TRACE, 2);
	IS(CMD_STOP, 3);
	IS(CMD_PMC_ALLOCATE, 4);
	IS(CMD_PMC_RELEASE, 5);
	IS(CMD_PMC_ATTACH, 6);
	IS(CMD_PMC_DETACH, 7);
	IS(CMD_PMC_START, 8);
	IS(CMD_PMC_STOP, 9);
	IS(CMD_PMC_READ, 10);
	IS(CMD_PMC_WRITE, 11);
}

TEST(enum_attribute)
{
	IS(A_UNSPEC, 0);
	IS(A_PAD, 1);
	IS(A_SESSION_FD, 2);
	IS(A_ABI_VERSION, 3);
	IS(A_RING_SIZE, 4);
	IS(A_PID, 5);
	IS(A_TRACE_FLAGS, 6);
	IS(A_CYCLE_THRESHOLD, 7);
	IS(A_SINK_SIZE, 8);
	IS(A_CPUS, 9);
	IS(A_FILTERS, 10);
}

TEST(enum_record_type)
{
	IS(RECORD_PAD, 0);
	IS(RECORD_SOURCE, 1);
	IS(RECORD_TRACE, 2);
	IS(RECORD_GAP, 3);
	IS(RECORD_SWITCH, 4);
	IS(RECORD_CLOCK, 5);
	IS(RECORD_END, 6);
	IS(RECORD_SAMPLE, 7);
	IS(RECORD_HOLD, 8);
	IS(RECORD_CODE, 9);
	IS(CODE_BYTES, 1);
	IS(CODE_FILE, 2);
	IS(CODE_UNKNOWN, 3);
}

TEST(enum_protocol)
{
	IS(PROTOCOL_ETMV4, 1);
	IS(PROTOCOL_ETE, 2);
}

TEST(enum_tid_field)
{
	IS(TID_NOT_TRACED, 0);
	IS(TID_IN_CONTEXT_ID, 1);
	IS(TID_IN_VMID, 2);
}

TEST(enum_gap_reason)
{
	IS(GAP_RING_FULL, 1);
	IS(GAP_WRAP, 2);
	IS(GAP_SINK_ERROR, 3);
	IS(GAP_UNORDERED, 4);
	IS(GAP_PAUSED, 5);
	IS(GAP_NO_SOURCE, 6);
	IS(GAP_PRIVILEGED, 7);
	IS(GAP_SWITCHES, 8);
	IS(GAP_SWAP, 9);
	IS(GAP_NO_MEMORY, 10);
	IS(GAP_SINK_FULL, 11);
	IS(GAP_GUEST, 12);
	IS(GAP_CODE, 13);
}

TEST(enum_end_reason)
{
	IS(END_STOPPED, 0);
	IS(END_SINK_ERROR, 1);
	IS(END_SYSTEM, 2);
}

TEST(enum_pmc_attribute)
{
	IS(PMC_A_UNSPEC, 0);
	IS(PMC_A_PAD, 1);
	IS(PMC_A_SESSION_FD, 2);
	IS(PMC_A_ID, 3);
	IS(PMC_A_EVENTS, 4);
	IS(PMC_A_FLAGS, 5);
	IS(PMC_A_CPU, 6);
	IS(PMC_A_PERIOD, 7);
	IS(PMC_A_TID, 8);
	IS(PMC_A_VALUE, 9);
	IS(PMC_A_TIME_ENABLED, 10);
	IS(PMC_A_TIME_RUNNING, 11);
	IS(PMC_A_LOST, 12);
}

TEST(flags)
{
	IS(TRACE_ON_EXEC, 0x1);
	IS(TRACE_TIMESTAMPS, 0x2);
	IS(TRACE_CYCLES, 0x4);
	IS(TRACE_RETURN_STACK, 0x8);
	IS(TRACE_SWITCHES, 0x10);
	IS(TRACE_ALL, 0x20);
	IS(TRACE_KERNEL, 0x40);
	IS(TRACE_LOSSLESS, 0x80);
	IS(TRACE_CODE, 0x100);
	IS(CODE_SHARED, 1);
	IS(CODE_KERNEL, 2);
	IS(CODE_LOADED, 4);
	IS(CODE_RACED, 8);
	IS(CODE_MOVED, 16);
	IS(SOURCE_FORMATTED, 0x1);
	IS(SOURCE_ON_CHIP, 0x2);
	IS(SWITCH_IDLE, 0x1);
	IS(PIECE_FIRST, 0x1);
	IS(PIECE_LAST, 0x2);
	IS(PIECE_ORDERED, 0x4);
	IS(CLOCK_IS_TIMESTAMP, 0x1);
	IS(PMC_F_THREADS, 0x1);
	IS(PMC_F_DESCENDANTS, 0x2);
	IS(PMC_F_ON_EXEC, 0x4);
	IS(PMC_F_FREQUENCY, 0x8);
	IS(PMC_EXCLUDE_USER, 0x1);
	IS(PMC_EXCLUDE_KERNEL, 0x2);
	IS(PMC_EXCLUDE_HV, 0x4);
	IS(SAMPLE_KERNEL, 0x1);
	IS(SAMPLE_THROTTLED, 0x2);
}

TEST(limits_and_names)
{
	IS(ABI_VERSION, 1);
	IS(RING_SIZE_MIN, 0x10000);
	IS(RING_SIZE_MAX, 0x40000000);
	IS(SINK_SIZE_MIN, 0x100000);
	IS(SINK_SIZE_DEFAULT, 0x2000000);
	IS(SINK_SIZE_MAX, 0x40000000);
	IS(FILTERS_MAX, 8);
	IS(NO_FILE, -1);
	IS(RECORD_ALIGN, 8);
	IS(NO_CPU, -1);
	IS(PMC_EVENTS_MAX, 128);
	EXPECT_STREQ("tracetool", TRACETOOL_DEVICE_NAME);
	EXPECT_STREQ("/dev/tracetool", TRACETOOL_DEVICE);
	EXPECT_STREQ("tracetool", TRACETOOL_GENL_NAME);
}

TEST_HARNESS_MAIN
