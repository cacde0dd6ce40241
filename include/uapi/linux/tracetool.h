/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR MIT) */
/*
 * The interface of tracetool.ko.
 *
 * A session is an open file of TRACETOOL_DEVICE. It is controlled through generic netlink, and
 * delivers data through a ring of records that the file maps:
 *
 *	open(TRACETOOL_DEVICE, O_RDWR)
 *	TRACETOOL_CMD_SETUP		makes the ring
 *	mmap()
 *	TRACETOOL_CMD_TRACE		claims the hardware and starts tracing
 *	poll(), read records, ...
 *	TRACETOOL_CMD_STOP		releases the hardware
 *	poll(), read records, ...	up to TRACETOOL_RECORD_END
 *	munmap(), close()
 *
 * Closing the last descriptor and mapping, at any time, stops the hardware and frees everything.
 * A session either traces or has performance counters, which linux/tracetool_pmc.h describes.
 *
 * Every time is in nanoseconds of CLOCK_MONOTONIC_RAW. Process and thread IDs are those of the
 * initial PID namespace. Fields are in the machine's byte order.
 *
 * Commands, attributes, flags, record types, reasons and fields at the end of a record may be
 * added without a new TRACETOOL_ABI_VERSION. So a reader skips records that it does not know,
 * steps by the header's size, and takes an unknown gap reason as a gap. The module refuses
 * attributes and flags that it does not know.
 */
#ifndef _UAPI_LINUX_TRACETOOL_H
#define _UAPI_LINUX_TRACETOOL_H

#include <linux/types.h>

#define TRACETOOL_ABI_VERSION 1

/* Anyone may open it: privilege is checked by the commands, which can explain a refusal. */
#define TRACETOOL_DEVICE_NAME "tracetool"
#define TRACETOOL_DEVICE "/dev/" TRACETOOL_DEVICE_NAME

/* The family has no header of its own, and reports TRACETOOL_ABI_VERSION as its version. */
#define TRACETOOL_GENL_NAME "tracetool"

/*
 * Only the counters' commands have a reply beyond the acknowledgment. Each command names its
 * session with TRACETOOL_A_SESSION_FD, and needs CAP_PERFMON and CAP_SYS_PTRACE.
 *
 * A refusal carries an extended acknowledgment (set NETLINK_EXT_ACK) whose NLMSGERR_ATTR_MSG is
 * one line for the end user, with the cause and the remedy. For programs, the error says:
 *
 *	EPERM		no privilege, or the kernel is locked down
 *	EPROTO		the caller has another ABI version
 *	ENODEV		the firmware describes no CoreSight trace that the module can use
 *	EADDRINUSE	Linux's own drivers hold the devices, so perf's cs_etm may work
 *	EBUSY		another session or an external debugger is using them
 *	EOPNOTSUPP	the hardware or kernel lacks an option, or the caller is in a PID namespace
 *	ESRCH		no such process
 *	EBADF		not a descriptor of TRACETOOL_DEVICE, or of a filter's file
 *	EINVAL		a bad value, or a command out of order
 *	ENOMEM		no memory for the ring or the sink
 *	ETIMEDOUT	a device does not answer
 */
enum tracetool_command {
	TRACETOOL_CMD_UNSPEC,
	/* Makes the ring, once. Needs ABI_VERSION and RING_SIZE. */
	TRACETOOL_CMD_SETUP,
	/*
	 * Starts tracing. With PID, the targets are that process, all its threads, and the children
	 * that they create from now on. With TRACETOOL_TRACE_ALL instead, they are all processes
	 * except the sender, which would generate trace faster than it could read it. Accepts
	 * TRACE_FLAGS, CPUS, FILTERS, CYCLE_THRESHOLD and SINK_SIZE. It can succeed only once in a
	 * session.
	 */
	TRACETOOL_CMD_TRACE,
	/*
	 * Stops the hardware and releases it, without waiting for the reader. The remaining trace
	 * is delivered as the ring has room, followed by END. Stopping again does nothing.
	 */
	TRACETOOL_CMD_STOP,

	/* See linux/tracetool_pmc.h. */
	TRACETOOL_CMD_PMC_ALLOCATE,
	TRACETOOL_CMD_PMC_RELEASE,
	TRACETOOL_CMD_PMC_ATTACH,
	TRACETOOL_CMD_PMC_DETACH,
	TRACETOOL_CMD_PMC_START,
	TRACETOOL_CMD_PMC_STOP,
	TRACETOOL_CMD_PMC_READ,
	TRACETOOL_CMD_PMC_WRITE,

	__TRACETOOL_CMD_COUNT
};

enum tracetool_attribute {
	TRACETOOL_A_UNSPEC,
	TRACETOOL_A_PAD,
	/* u32: the sender's descriptor of the session. */
	TRACETOOL_A_SESSION_FD,
	/* u32: the TRACETOOL_ABI_VERSION that the sender was built with. */
	TRACETOOL_A_ABI_VERSION,
	/* u64: bytes of records, a power of two from TRACETOOL_RING_SIZE_MIN to _MAX. */
	TRACETOOL_A_RING_SIZE,
	/* u32: the process, or any thread of it. */
	TRACETOOL_A_PID,
	/* u32: TRACETOOL_TRACE_*. */
	TRACETOOL_A_TRACE_FLAGS,
	/*
	 * u32: with TRACETOOL_TRACE_CYCLES, the fewest cycles between two counts, at most 4095.
	 * The default is 256. A value below the hardware's minimum is raised to it.
	 */
	TRACETOOL_A_CYCLE_THRESHOLD,
	/*
	 * u64: bytes of memory for the sink to write to, a power of two from
	 * TRACETOOL_SINK_SIZE_MIN to _MAX. Trace waits there while the ring is full.
	 */
	TRACETOOL_A_SINK_SIZE,
	/*
	 * u32 array: trace only on these CPUs; CPU n is bit n % 32 of word n / 32. One of them at
	 * least must be online. The default is every CPU.
	 */
	TRACETOOL_A_CPUS,
	/* struct tracetool_filter array, of 1 to TRACETOOL_FILTERS_MAX: trace only this code. */
	TRACETOOL_A_FILTERS,

	__TRACETOOL_A_COUNT
};

#define TRACETOOL_RING_SIZE_MIN (1ULL << 16)
#define TRACETOOL_RING_SIZE_MAX (1ULL << 30)
#define TRACETOOL_SINK_SIZE_MIN (1ULL << 20)
#define TRACETOOL_SINK_SIZE_DEFAULT (1ULL << 25)
#define TRACETOOL_SINK_SIZE_MAX (1ULL << 30)

/* Begin at the first instruction after the process's next exec, not at once. */
#define TRACETOOL_TRACE_ON_EXEC (1U << 0)
#define TRACETOOL_TRACE_TIMESTAMPS (1U << 1)   /* TRCCONFIGR.TS */
#define TRACETOOL_TRACE_CYCLES (1U << 2)       /* TRCCONFIGR.CCI */
#define TRACETOOL_TRACE_RETURN_STACK (1U << 3) /* TRCCONFIGR.RS */
#define TRACETOOL_TRACE_SWITCHES (1U << 4)     /* write TRACETOOL_RECORD_SWITCH */
/* Trace the whole system, and not the process of a PID. */
#define TRACETOOL_TRACE_ALL (1U << 5)
/*
 * Trace the kernel too while a target is on the CPU; with TRACETOOL_TRACE_ALL, kernel threads and
 * the idle tasks are targets. The end of each segment is a TRACETOOL_GAP_SWAP, so a segment lasts
 * as long as it has room, up to 0.1 to 1.6 s by SINK_SIZE. Trace that stops inside a call of the
 * module's function tracetool_swap() starts again inside the same call.
 */
#define TRACETOOL_TRACE_KERNEL (1U << 6)
/*
 * While the reader is behind, block each target thread on its return to user space, so that there
 * is no TRACETOOL_GAP_RING_FULL. Also let the trace unit stall its CPU rather than overflow, if it
 * can. No signal is sent. A held thread can be killed, and resumes when the reader catches up, the
 * session stops or the sender exits. Not with TRACETOOL_TRACE_ALL or _KERNEL.
 */
#define TRACETOOL_TRACE_LOSSLESS (1U << 7)
/* Write TRACETOOL_RECORD_CODE for the targets' generated and patched code. Needs CONFIG_KPROBES. */
#define TRACETOOL_TRACE_CODE (1U << 8)

/* Each takes a pair of address comparators, and most trace units have four pairs. */
#define TRACETOOL_FILTERS_MAX 8
#define TRACETOOL_NO_FILE (-1)

/*
 * The code from @start up to @end. With TRACETOOL_NO_FILE they are addresses, in every target.
 * Otherwise they are offsets in the file that the sender has open as @fd, and apply in each target
 * where it last mapped any of them as code, now or later. That needs a PID, and CONFIG_KPROBES.
 */
struct tracetool_filter {
	__u64 start;
	__u64 end;
	__s32 fd;
	__u32 reserved; /* zero */
};

/*
 * The ring's first page. Map one page and the ring's size, shared and writable, from offset 0.
 *
 * @head and @tail are free-running counts. The record at @tail is at
 * data_offset + (tail & (data_size - 1)) in the mapping, and never runs past the ring's end.
 *
 *	head = load_acquire(&control->head);	pairs with the module's release of head
 *	use the records from tail to head
 *	store_release(&control->tail, head);	pairs with the module's acquire of tail
 *
 * The module reads only @tail, and treats a value out of range as a full ring.
 *
 * poll() reports POLLIN while @tail differs from @head, and POLLHUP once END has been written.
 * It also makes the module check for free space at once, instead of a few milliseconds later.
 */
struct tracetool_ring_control {
	__u32 abi_version;
	__u32 reserved0;
	__u64 data_offset;
	__u64 data_size;
	__u64 reserved1[13];
	/* Each has a cache line to itself. */
	__u64 head;
	__u64 reserved2[15];
	__u64 tail;
	__u64 reserved3[15];
};

enum tracetool_record_type {
	TRACETOOL_RECORD_PAD, /* only a header: skip to the ring's start */
	TRACETOOL_RECORD_SOURCE,
	TRACETOOL_RECORD_TRACE,
	TRACETOOL_RECORD_GAP,
	TRACETOOL_RECORD_SWITCH,
	TRACETOOL_RECORD_CLOCK,
	TRACETOOL_RECORD_END,
	/* See linux/tracetool_pmc.h. */
	TRACETOOL_RECORD_SAMPLE,
	TRACETOOL_RECORD_HOLD,
	TRACETOOL_RECORD_CODE,
};

#define TRACETOOL_RECORD_ALIGN 8

struct tracetool_record {
	__u32 size; /* with this header; a multiple of TRACETOOL_RECORD_ALIGN */
	__u16 type;
	__u16 flags; /* their meaning depends on the type */
};

enum tracetool_protocol {
	TRACETOOL_PROTOCOL_ETMV4 = 1,
	TRACETOOL_PROTOCOL_ETE,
};

/* Which field of a context packet holds the thread's ID. */
enum tracetool_tid_field {
	TRACETOOL_TID_NOT_TRACED,
	TRACETOOL_TID_IN_CONTEXT_ID,
	TRACETOOL_TID_IN_VMID,
};

/* The source shares its sink, which writes 16-byte formatter frames. */
#define TRACETOOL_SOURCE_FORMATTED (1U << 0)
/* Its sink has only on-chip memory, which a busy CPU can fill between two swaps. */
#define TRACETOOL_SOURCE_ON_CHIP (1U << 1)

/*
 * One CPU's trace unit, and how it is set up. It precedes that unit's trace: the online CPUs'
 * come first in the ring, and another CPU's when it comes online.
 */
struct tracetool_source {
	struct tracetool_record header;
	__u32 cpu;
	__u32 sink;
	__u8 trace_id;
	__u8 protocol;	/* enum tracetool_protocol */
	__u8 tid_field; /* enum tracetool_tid_field */
	__u8 reserved;
	__u32 trcconfigr;
	__u32 trcidr0;
	__u32 trcidr1;
	__u32 trcidr2;
	__u32 trcidr8;
	__u32 trcdevarch;
	__u32 trcauthstatus;
};

#define TRACETOOL_PIECE_FIRST (1U << 0)
#define TRACETOOL_PIECE_LAST (1U << 1)
/* No mapping made during the segment replaces code that ran in it. */
#define TRACETOOL_PIECE_ORDERED (1U << 2)

/*
 * A piece of a segment. A segment is what a sink wrote between two moments when all its sources
 * were stopped. It needs nothing from the one before: each source's trace in it starts with a
 * synchronization sequence (after TRACETOOL_GAP_WRAP, somewhat later). Its pieces come in order,
 * each of whole frames and each with the whole segment's times. Other types of record may come
 * between them, but a segment that has begun is always completed.
 *
 * Order against perf's sideband (use_clockid, CLOCK_MONOTONIC_RAW): before a segment, apply all
 * the MMAP2, COMM and FORK records whose time is at most @time_end, and no later one. The module
 * ends a segment inside each target's exec, so that
 *
 *	- all trace of the old program is in segments whose @time_end is less than the time of
 *	  the exec's COMM record, and so of its MMAP2 records;
 *	- all trace of the new program is in segments whose @time_end is at least those times.
 *
 * This holds for vfork, and for any number of execs at once. With TRACETOOL_PIECE_ORDERED, which
 * needs CONFIG_KPROBES, it holds too for the code before and after each MMAP2 record of an
 * executable mapping, by mmap() or mprotect(). Where it cannot be made to hold, the segment is
 * withheld and TRACETOOL_GAP_UNORDERED takes its place. An exit ends no segment, so a thread's last
 * trace may follow its EXIT record. With TRACETOOL_TRACE_CODE, neither does an MMAP2 record for
 * anonymous memory whose code has been reported; struct tracetool_code gives the order there.
 */
struct tracetool_trace {
	struct tracetool_record header;
	__u32 sink;
	__u32 size; /* of the trace, which is the last @size bytes of the record */
	__u64 time_start;
	__u64 time_end;
};

enum tracetool_gap_reason {
	/* The reader fell behind until the sink's memory was full too: whole segments are lost. */
	TRACETOOL_GAP_RING_FULL = 1,
	/* The sink overwrote the start of the segment that follows; how much is not known. */
	TRACETOOL_GAP_WRAP,
	/* The sink reported a bus error or did not stop, so its segment cannot be trusted. */
	TRACETOOL_GAP_SINK_ERROR,
	/* A segment could not be ended at an exec or a mapping, and could decode wrongly. */
	TRACETOOL_GAP_UNORDERED,
	/* A target may have run while its CPU's trace unit was stopped between segments. */
	TRACETOOL_GAP_PAUSED,
	/* A target ran on a CPU whose trace unit is missing, powered down or not answering. */
	TRACETOOL_GAP_NO_SOURCE,
	/* A target executed a set-user-ID or unreadable program, and is followed no further. */
	TRACETOOL_GAP_PRIVILEGED,
	/* SWITCH records were lost, but no trace. */
	TRACETOOL_GAP_SWITCHES,
	/* With TRACETOOL_TRACE_KERNEL: kernel code ran untraced while a segment was ended. */
	TRACETOOL_GAP_SWAP,
	/* There was no memory for a new process's filter addresses, so it is not traced. */
	TRACETOOL_GAP_NO_MEMORY,
	/* A per-CPU sink filled, and dropped the end of the segment that follows. */
	TRACETOOL_GAP_SINK_FULL,
	/* With TRACETOOL_TRACE_KERNEL: a target ran a virtual machine, which is not traced. */
	TRACETOOL_GAP_GUEST,
	/* CODE records were lost, but no trace. What earlier ones said may no longer be true. */
	TRACETOOL_GAP_CODE,
};

#define TRACETOOL_NO_CPU (-1)

/*
 * Reports lost trace. A gap precedes the first segment that ends after it. Losses with the same
 * reason and no segment between them are merged into one record. A trace unit's own FIFO overflow
 * is not reported here, because the trace has a packet for it.
 */
struct tracetool_gap {
	struct tracetool_record header;
	__u32 reason; /* enum tracetool_gap_reason */
	__s32 cpu;    /* TRACETOOL_NO_CPU if it is not one CPU's */
	__u32 sink;
	__u32 pid;   /* 0 if it is not one process's */
	__u64 bytes; /* of trace; 0 if not known */
	__u64 time_start;
	__u64 time_end;
};

/* The IDs are 0 because the target is the CPU's idle task. */
#define TRACETOOL_SWITCH_IDLE (1U << 0)

/*
 * From @time on, @cpu runs the target thread @tid of process @pid, or no target if both are 0. Each
 * CPU's switches are in order, and each precedes the trace of the incoming thread.
 */
struct tracetool_switch {
	struct tracetool_record header;
	__u64 time;
	__u32 cpu;
	__u32 pid;
	__u32 tid;
	__u32 reserved;
};

/*
 * With TRACETOOL_TRACE_LOSSLESS: the first target thread was held at @time_start, and all were
 * released at @time_end. Trace from before the hold is in segments that end before @time_end,
 * unless some threads could not be held. This record may precede those segments, and it precedes
 * all later ones.
 *
 * The tracepoint tracetool_held reports the hold's length before the targets resume.
 */
struct tracetool_hold {
	struct tracetool_record header;
	__u64 time_start;
	__u64 time_end;
};

enum tracetool_code_kind {
	TRACETOOL_CODE_BYTES = 1, /* the last @size bytes of the record */
	TRACETOOL_CODE_FILE,	  /* what the mapped file has, even if the mapping is writable */
	TRACETOOL_CODE_UNKNOWN,
};

/* The code is in shared memory, so the record applies to every mapping of it in every process. */
#define TRACETOOL_CODE_SHARED (1U << 0)
/*
 * With TRACETOOL_TRACE_KERNEL: the code is the kernel's, and @pid is zero. No segment ends at such
 * a change, so one that began before @time may have run the old code too.
 */
#define TRACETOOL_CODE_KERNEL (1U << 1)
/* That code is part of a new module or program, and not a patch. */
#define TRACETOOL_CODE_LOADED (1U << 2)
/* With TRACETOOL_CODE_UNKNOWN: it changed a little before @time, while a thread could run it. */
#define TRACETOOL_CODE_RACED (1U << 3)
/* mremap() has put the page there, so it may have nothing to do with the file that it replaces. */
#define TRACETOOL_CODE_MOVED (1U << 4)

/*
 * With TRACETOOL_TRACE_CODE: what the @size bytes at address @start hold in process @pid, for the
 * segments whose @time_end is at least @time. It precedes those segments. With
 * TRACETOOL_CODE_SHARED, @start is an offset in the file that the other fields name as perf's MMAP2
 * record does, and @pid is zero.
 *
 * A child starts with its parent's code. Code stays until an exec, another CODE record, or an MMAP2
 * record that is of a private file or changes what backs the memory.
 *
 * A page is reported when it is made executable or moved, when the program flushes the instruction
 * cache for it or writes to it through /proc, and when a process first runs in the session.
 */
struct tracetool_code {
	struct tracetool_record header;
	__u64 time;
	__u64 start;
	__u64 size;
	__u32 pid;
	__u32 kind; /* enum tracetool_code_kind */
	__u64 inode;
	__u32 major;
	__u32 minor;
};

/* Trace timestamps are known to be values of this counter (FEAT_TRF). */
#define TRACETOOL_CLOCK_IS_TIMESTAMP (1U << 0)

/*
 * The architected counter (CNTVCT) and the time, read together. One precedes all trace, one
 * precedes END, and one comes about every second while there is trace.
 */
struct tracetool_clock {
	struct tracetool_record header;
	__u64 time;
	__u64 counter;
	__u64 frequency; /* of the counter, in hertz */
};

enum tracetool_end_reason {
	TRACETOOL_END_STOPPED,	  /* by TRACETOOL_CMD_STOP */
	TRACETOOL_END_SINK_ERROR, /* the sink no longer works; targets run on, untraced */
	TRACETOOL_END_SYSTEM,	  /* the machine is about to suspend or shut down */
};

/* The last record. @bytes_captured is the sum of the trace's sizes and the gaps' bytes. */
struct tracetool_end {
	struct tracetool_record header;
	__u32 reason; /* enum tracetool_end_reason */
	__u32 reserved;
	__u64 time;
	__u64 bytes_captured;
	__u64 swaps;	       /* times that the sources were stopped to end a segment */
	__u64 swaps_abandoned; /* times that a CPU did not stop in time; this loses nothing */
};

#endif /* _UAPI_LINUX_TRACETOOL_H */
