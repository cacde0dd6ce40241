/* SPDX-License-Identifier: MIT */
/* The structures of a perf.data file, apart from the kernel's own records. */
#ifndef INPUT_PERF_LAYOUT_H
#define INPUT_PERF_LAYOUT_H

#include "perf/records.h"

_Static_assert(__BYTE_ORDER == __LITTLE_ENDIAN, "perf.data is read in the host's byte order");

#define PERF_MAGIC "PERFILE2"
#define PERF_MAGIC_SWAPPED "2ELIFREP"
#define PERF_PIPE_HEADER_SIZE 16

enum {
	/* The tools write these, and they have no sample ID. */
	RECORD_HEADER_ATTR = 64,
	RECORD_HEADER_TRACING_DATA = 66,
	RECORD_HEADER_BUILD_ID = 67,
	RECORD_AUXTRACE_INFO = 70,
	RECORD_AUXTRACE = 71,
	RECORD_TIME_CONV = 79,
	RECORD_HEADER_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED2 = 83,
	/* simpleperf's own, whose misc field is the upper half of their size. */
	RECORD_SIMPLEPERF_FIRST = 32768,
	RECORD_SIMPLEPERF_EVENT_ID = 32774,
};

enum {
	FEATURE_BUILD_ID = 2,
	FEATURE_OSRELEASE = 4,
	FEATURE_ARCH = 6,
	FEATURE_NRCPUS = 7,
	FEATURE_CPUID = 9,
	FEATURE_EVENT_DESC = 12,
	FEATURE_GROUP_DESC = 17,
	FEATURE_AUXTRACE = 18,
	FEATURE_SIMPLEPERF_FILE = 128,
	FEATURE_SIMPLEPERF_META_INFO = 129,
	FEATURE_SIMPLEPERF_FILE2 = 132,
	FEATURE_SIMPLEPERF_BRANCH_LIST = 133,
	FEATURE_SIMPLEPERF_INIT_MAP = 134,
	FEATURE_COUNT = 256,
};

#define MISC_BUILD_ID_SIZE BIT(15)
/* In the protection of a mapping that simpleperf makes up for a method that Android compiled. */
#define PROT_SIMPLEPERF_JIT 0x4000
#define AUXTRACE_TYPE_CS_ETM 3
#define AUXTRACE_TYPE_ARM_SPE 4

/* What each trace unit's words begin with, in AUXTRACE_INFO. */
#define MAGIC_ETMV3 0x3030303030303030
#define MAGIC_ETMV4 0x4040404040404040
#define MAGIC_ETE 0x5050505050505050

struct perf_section {
	u64 offset, size;
};

struct perf_file_header {
	char magic[8];
	u64 size, attr_size;
	struct perf_section attrs, data, event_types;
	u64 features[FEATURE_COUNT / 64];
};

/* simpleperf's EVENT_ID has a count, and then these. */
struct perf_event_id {
	u64 attr, id;
};

struct perf_auxtrace {
	u64 size, offset, reference;
	s32 index, tid, cpu, reserved;
};

struct perf_build_id {
	s32 pid;
	u8 bytes[PERF_BUILD_ID_SIZE], size, reserved[3];
};

struct perf_time_conv {
	u64 shift, mult, zero;
	/* Since perf 5.10. */
	u64 cycles, mask;
	u8 has_zero, is_short;
};

#endif
