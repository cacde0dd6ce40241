/* SPDX-License-Identifier: MIT */
/* Describes a trace source: its protocol, registers and memory. */
#ifndef PROTOCOL_SOURCE_H
#define PROTOCOL_SOURCE_H

#include "image/space.h"
#include "protocol/protocol.h"

#define FRAME_SIZE 16

enum framing {
	FRAMING_NONE,	 /* the bytes of a buffer's only source */
	FRAMING_MEMORY,	 /* formatter frames from the first byte, perhaps with syncs between */
	FRAMING_TPIU,	 /* frames from a port: aligned by a full sync, with half syncs anywhere */
	FRAMING_DSTREAM, /* the same, in a probe's 512-byte blocks */
};

enum core_profile {
	PROFILE_A,
	PROFILE_R,
	PROFILE_M
};

enum security {
	SECURITY_SECURE,
	SECURITY_NON_SECURE,
	SECURITY_ROOT,
	SECURITY_REALM,
	SECURITY_COUNT
};

#define EL_COUNT 4

#define TRACE_IDS 128
#define TRACE_ID_RESERVED 0x70 /* and above: triggers, flushes and the like */

/* Fields of the registers in enum trace_register. */
#define TRCCONFIGR_INSTP0 (BIT(1) | BIT(2))
#define TRCCONFIGR_CID BIT(6)
#define TRCCONFIGR_VMID BIT(7)
#define TRCCONFIGR_COND (BIT(8) | BIT(9) | BIT(10))
#define TRCCONFIGR_TS BIT(11)
#define TRCCONFIGR_CCI BIT(4)
#define TRCCONFIGR_RS BIT(12)
#define TRCCONFIGR_VMIDOPT BIT(15)
#define TRCCONFIGR_DATA (BIT(16) | BIT(17))
#define TRCIDR0_COMMOPT BIT(29)
#define TRCIDR0_COMMTRANS BIT(30)
#define TRCIDR2_CIDSIZE(value) bits(value, 9, 5)
#define TRCIDR2_VMIDSIZE(value) bits(value, 14, 10)
#define TRCIDR2_WFXMODE BIT(31)
#define ETMCR_CYCLE_ACCURATE BIT(12)
#define ETMCR_CONTEXT_ID_SIZE (BIT(14) | BIT(15))
#define ETMCR_TIMESTAMP BIT(28)

/* Which field of a context packet holds the thread's ID. */
enum tid_field {
	TID_NOT_TRACED,
	TID_IN_CONTEXT_ID,
	TID_IN_VMID
};

/* The virtual machines in a host's trace. */
struct guests {
	bool at_el1;	/* guests run at EL1, so the host's kernel is at EL2 */
	VEC(s32) vcpus; /* the threads that are known to run one, sorted. NO_TID stands for any */
};

/* One trace unit, and how it was set up. */
struct source {
	char name[32]; /* safe to print */
	u32 buffer;    /* the sink that it writes to */
	u8 trace_id;
	s32 cpu; /* or NO_CPU */
	enum protocol protocol;
	enum core_profile profile;
	u32 regs[TRACE_REGISTER_COUNT];
	enum tid_field tid_field;
	bool filtered; /* it is known to trace only some ranges of code */
	bool follows;  /* a thread that leaves it is known to be traced, in order, on other CPUs */
	const struct guests *guests; /* if NULL, guests are inferred from @tid_field */

	/*
	 * If set, @memory holds the code. Otherwise the code comes from the running thread's
	 * mappings.
	 */
	bool has_memory;
	const struct space *memory[SECURITY_COUNT][EL_COUNT];
};

static inline const struct protocol_info *source_protocol(const struct source *source)
{
	return &protocols[source->protocol];
}

static inline bool source_has_timestamps(const struct source *source)
{
	return source->regs[TRCCONFIGR] & TRCCONFIGR_TS || source->regs[ETMCR] & ETMCR_TIMESTAMP;
}

static inline bool source_counts_cycles(const struct source *source)
{
	return source->regs[TRCCONFIGR] & TRCCONFIGR_CCI ||
	       source->regs[ETMCR] & ETMCR_CYCLE_ACCURATE;
}

#endif
