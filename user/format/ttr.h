/* SPDX-License-Identifier: MIT */
/*
 * The layout of a capture file, which docs/capture-format.md specifies. Numbers here are never
 * reused, and a structure only grows at its end.
 */
#ifndef FORMAT_TTR_H
#define FORMAT_TTR_H

#include "base/types.h"

_Static_assert(__BYTE_ORDER == __LITTLE_ENDIAN, "these structures are the file's own bytes");

#define TTR_MAGIC "\x89TTR\r\n\x1a\n"
#define TTR_VERSION 1

#define TTR_RECORD_MAX MIB
#define TTR_PIECE_MAX MIB /* the most that one record may unpack to */
#define TTR_BUILD_ID_MAX 64
#define TTR_PROBES_MAX 65536

struct ttr_file_header {
	u8 magic[8];
	u32 version;
	u32 checksum;
};

/* A fixed part follows, and then a tail. */
struct ttr_header {
	u64 checksum;
	u32 size;
	u16 type;
	u16 fixed_size;
	u64 time;
};

enum ttr_type {
	TTR_END = 1,
	TTR_INFO = 2,
	TTR_SOURCE = 3,
	TTR_CLOCK = 4,
	TTR_TRACE = 5,
	TTR_GAP = 6,
	TTR_IMAGE = 7,
	TTR_IMAGE_DATA = 8,
	TTR_IMAGE_END = 9,
	TTR_MAP = 10,
	TTR_NAME = 11,
	TTR_FORK = 12,
	TTR_EXEC = 13,
	TTR_EXIT = 14,
	TTR_SWITCH = 15,
	TTR_EVENT = 16,
	TTR_SAMPLE = 17,
	TTR_TRIGGER = 20,
	TTR_PROBE = 21,
	TTR_FOUND_PROBE = 22,
	TTR_HOLD = 23,
	TTR_COMPRESSED = 24,
	TTR_CODE = 25,
	TTR_UNCERTAIN = 26,
	TTR_FUNCTION = 27,
	TTR_BRANCH_SAMPLE = 28,
	TTR_SPE = 32,
	TTR_WAIT = 40,
	/* Set in the type of a record that a reader may not skip. */
	TTR_REQUIRED = 0x8000,
};

/* Means that there is no CPU, process or thread. */
#define TTR_NONE (-1)

#define TTR_END_FOUND_PROBES 1U /* the file has a TTR_FOUND_PROBE */
#define TTR_END_LATE_RECORDS 2U /* a TTR_FUNCTION or TTR_UNCERTAIN may apply to earlier records */

struct ttr_end {
	s32 status; /* the exit status as a shell reports it, or TTR_NONE */
	u32 flags;
};

enum ttr_protocol {
	TTR_PROTOCOL_ETMV4 = 1,
	TTR_PROTOCOL_ETE = 2,
};

enum ttr_tid_field {
	TTR_TID_NOT_TRACED = 0,
	TTR_TID_IN_CONTEXT_ID = 1,
	TTR_TID_IN_VMID = 2,
};

#define TTR_SOURCE_FILTERED 1U /* only some ranges of code are traced */
#define TTR_SOURCE_FOLLOWS 2U  /* a thread is traced on every CPU, and that trace is in order */

/* The tail is an array of struct ttr_register. */
struct ttr_source {
	u32 buffer;
	s32 cpu;
	u8 trace_id;
	u8 protocol;
	u8 tid_field;
	u8 flags;
	u8 reserved[4];
};

/* A register is named by its offset in the trace unit's memory-mapped view. */
enum ttr_register_offset {
	TTR_TRCCONFIGR = 0x010,
	TTR_TRCIDR8 = 0x180,
	TTR_TRCIDR0 = 0x1e0,
	TTR_TRCIDR1 = 0x1e4,
	TTR_TRCIDR2 = 0x1e8,
	TTR_TRCAUTHSTATUS = 0xfb8,
	TTR_TRCDEVARCH = 0xfbc,
};

struct ttr_register {
	u32 offset;
	u32 value;
};

#define TTR_CLOCK_IN_TRACE 1U /* the trace's timestamps are this counter */

struct ttr_clock {
	u64 counter;
	u64 frequency;
	u32 flags;
	u32 reserved;
};

enum ttr_framing {
	TTR_FRAMING_NONE = 0,
	TTR_FRAMING_FORMATTER = 1,
};

#define TTR_TRACE_RESTART 1U /* it does not continue the buffer's previous record */
#define TTR_TRACE_ORDERED 2U /* no mapping made during the segment replaces code that ran in it */

/* The tail is the trace. */
struct ttr_trace {
	u64 time_start;
	u32 buffer;
	s32 tid;
	u8 framing;
	u8 flags;
	u8 reserved[6];
};

enum ttr_gap_reason {
	TTR_GAP_OTHER = 0,
	TTR_GAP_WRAP = 1,
	TTR_GAP_RING_FULL = 2,
	TTR_GAP_OVERFLOW = 3,
	TTR_GAP_POWER_DOWN = 4,
	TTR_GAP_SINK_ERROR = 5,
	TTR_GAP_PAUSED = 6,
	TTR_GAP_SIDEBAND_LOST = 7,
	TTR_GAP_CODE_REPLACED = 8,
	TTR_GAP_NO_SOURCE = 9,
	TTR_GAP_PRIVILEGED = 10,
	TTR_GAP_STOPPED = 11,
	TTR_GAP_SWITCHES = 12, /* only TTR_SWITCH records are missing */
	TTR_GAP_SAMPLES_LOST = 13,
	TTR_GAP_SINK_FULL = 17,
	TTR_GAP_SHARED_SINK = 18,
	TTR_GAP_SWAP = 19,
	TTR_GAP_NO_MEMORY = 20,
	TTR_GAP_GUEST = 21,
	TTR_GAP_OUTLIVED = 22,
	TTR_GAP_COLLISION = 32,
};

struct ttr_gap {
	u64 time_start;
	u64 bytes;
	u32 reason;
	s32 cpu;
	s32 pid;
	u32 samples;
};

/* The tail is its name. Images are numbered from zero, in the order of these records. */
struct ttr_image {
	u64 size;
	u8 build_id_size;
	u8 reserved[7];
	u8 build_id[TTR_BUILD_ID_MAX];
};

enum ttr_codec {
	TTR_CODEC_NONE = 0,
	TTR_CODEC_ZSTD = 1,
};

/* The tail is @size bytes of the image, encoded with @codec. */
struct ttr_image_data {
	u64 offset;
	u32 image;
	u32 size;
	u32 codec;
	u32 reserved;
};

/* The tail is @size bytes of other records, encoded with @codec. Their checksums are zero. */
struct ttr_compressed {
	u32 size;
	u32 codec;
};

/* Images are compressed already, and END must be readable from the end of the file. */
static inline bool ttr_may_be_compressed(u16 type)
{
	type &= ~TTR_REQUIRED;
	return type != TTR_IMAGE_DATA && type != TTR_END && type != TTR_COMPRESSED;
}

enum ttr_image_state {
	TTR_IMAGE_WHOLE = 1,
	TTR_IMAGE_SPARSE = 2,
	TTR_IMAGE_NO_FILE = 3,
	TTR_IMAGE_UNREADABLE = 4,
	TTR_IMAGE_MISMATCHED = 5,
	TTR_IMAGE_MODIFIED = 6,
	TTR_IMAGE_GENERATED = 7,
};

struct ttr_image_end {
	u32 image;
	u32 state;
};

/* The fixed part of TTR_MAP, and of TTR_CODE, whose tail is the code at these addresses. */
struct ttr_map {
	u64 start, end, offset;
	s32 pid; /* TTR_NONE for the kernel */
	u32 image;
};

/* Other code ran at these addresses until the record's time, and no segment ended then. */
struct ttr_uncertain {
	u64 start, end;
	u64 time_start; /* the new code may have run from then on; or zero, for the record's time */
	s32 pid;
	u32 reserved;
};

/* The tail is its code and its lines, and then two strings: its image's name and its own. */
struct ttr_function {
	u64 start;
	u32 size;
	s32 pid;
	u32 code_size; /* zero, or @size */
	u32 lines_size;
};

/* The fixed part of TTR_EXIT and TTR_NAME. The tail of TTR_NAME is the name. */
struct ttr_thread {
	s32 pid, tid;
};

#define TTR_EXEC_SAME_PROGRAM 1U /* only its mappings are written afresh, so it keeps its names */

struct ttr_exec {
	struct ttr_thread thread;
	u32 flags;
	u32 reserved;
};

struct ttr_fork {
	s32 pid, tid;
	s32 parent_pid, parent_tid;
};

struct ttr_switch {
	s32 cpu;
	s32 pid, tid; /* TTR_NONE if what runs now is not traced */
	u32 reserved;
};

#define TTR_INFO_WAITS "waits" /* the key of an INFO record that says that waits are recorded */
#define TTR_WAIT_BY_INTERRUPT 1U
#define TTR_WAIT_LOST 2U /* it stands for any number of waits that were not recorded */

/* A thread was off its CPU until the record's time. The tail is the name of @waker. */
struct ttr_wait {
	u64 time_start;
	u64 time_woken; /* equal to @time_start if it was preempted */
	struct ttr_thread thread, waker;
	u32 flags;
	u32 reserved;
};

/* The record's time is the end of the hold. */
struct ttr_hold {
	u64 time_start;
};

/* The tail is its name. Events are numbered from zero, in the order of these records. */
struct ttr_event {
	u64 period, frequency; /* one of them is zero */
};

#define TTR_INFO_MAX_STACK "max-stack" /* the key of an INFO record */
#define TTR_SAMPLE_KERNEL 1U

/* The tail is an array of u64: return addresses, innermost first. */
struct ttr_sample {
	u64 address;
	u64 period;
	s32 cpu;
	s32 pid, tid;
	u16 event;
	u16 flags;
	u64 link;
};

#define TTR_BRANCH_PREDICTED 1U
#define TTR_BRANCH_MISPREDICTED 2U
#define TTR_BRANCH_EXCEPTION 8U

struct ttr_branch {
	u64 from, to;
	u32 cycles, flags;
};

/* The tail has @callers return addresses, and then an array of struct ttr_branch, newest first. */
struct ttr_branch_sample {
	u64 callers;
	struct ttr_sample sample;
};

#define TTR_SPE_FILTERED 1U /* by event or by latency */

/* The tail is SPE's own records, of one thread on one CPU. The first of these has no tail. */
struct ttr_spe {
	u64 offset; /* of the tail, in all that the CPU wrote */
	u64 period;
	u64 midr;
	u64 counter, counter_time, frequency; /* the timestamps' counter, as read at that time */
	s32 cpu;
	s32 pid, tid; /* TTR_NONE if they are not known */
	u16 event, flags;
};

/* Returns zero if the time is not known. */
static inline u64 ttr_spe_time(const struct ttr_spe *spe, u64 timestamp)
{
	__int128 ticks = (s64)(timestamp - spe->counter);

	if (!timestamp || !spe->frequency)
		return 0;
	return spe->counter_time + (u64)(ticks * 1000000000 / spe->frequency);
}

enum ttr_trigger_kind {
	TTR_TRIGGER_CRASH = 1,
	TTR_TRIGGER_EXIT = 2,
	TTR_TRIGGER_SIGNAL = 3,
	TTR_TRIGGER_ENTRY = 4,
	TTR_TRIGGER_DURATION = 5,
};

#define TTR_TRIGGER_FAULT_ADDRESS 1U /* @address is that of a fault */
#define TTR_TRIGGER_UNFINISHED 2U    /* the slow call had not returned, so @duration is a minimum */
#define TTR_TRIGGER_RUNS_ON 4U /* the thread was left running, so it may hit the probe again */

/* The tail is an array of u64: the PC, and the return addresses that frame pointers led to. */
struct ttr_trigger {
	u64 kept, overwritten; /* bytes of trace */
	u64 duration, limit;
	u64 address; /* of the fault; or of a slow call's function, if it is not zero */
	s32 pid, tid;
	u32 kind;
	s32 signal;
	u32 flags;
	u32 reserved;
};

/* The fixed part of TTR_PROBE and TTR_FOUND_PROBE. */
struct ttr_probe {
	u64 offset;
	u32 image;
	u32 reserved;
};

#endif
