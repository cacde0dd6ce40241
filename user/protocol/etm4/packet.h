/* SPDX-License-Identifier: MIT */
/* Parses ETMv4 and ETE packets. */
#ifndef PROTOCOL_ETM4_PACKET_H
#define PROTOCOL_ETM4_PACKET_H

#include "protocol/etm4/encoding.h"
#include "protocol/source.h"

#define PACKET_SIZE_MAX 40

enum packet_kind {
	PACKET_INVALID,
	PACKET_UNSYNCED, /* bytes skipped in search of an A-sync */
	PACKET_PADDING,	 /* zeros before the first packet or after the last */
	PACKET_ASYNC,
	PACKET_TRACE_INFO, /* @count elements are uncommitted; @value is the cycle threshold */
	PACKET_TRACE_ON,
	PACKET_ATOMS,
	PACKET_ADDRESS, /* an address, a context or both */
	PACKET_SOURCE_ADDRESS,
	PACKET_Q,	  /* @count instructions */
	PACKET_EXCEPTION, /* of type @number, with its return address */
	PACKET_EXCEPTION_RETURN,
	PACKET_FUNCTION_RETURN,
	PACKET_TIMESTAMP, /* @value, and optionally @count cycles */
	PACKET_TIMESTAMP_MARKER,
	PACKET_CYCLE_COUNT, /* @count cycles, and optionally a commit */
	PACKET_COMMIT,
	PACKET_CANCEL, /* apply @atoms, then @cancel, then @mispredict */
	PACKET_DISCARD,
	PACKET_OVERFLOW,
	PACKET_EVENT,		/* a mask in @number */
	PACKET_INSTRUMENTATION, /* @value, written at exception level @number */
	PACKET_TRANSACTION_START,
	PACKET_TRANSACTION_COMMIT,
	PACKET_TRANSACTION_FAILURE,
	PACKET_CONDITIONAL, /* the outcome of conditional non-branch instructions */
	PACKET_DATA_SYNC,
	PACKET_IGNORE,
	PACKET_KIND_COUNT
};

struct context {
	u32 id, vmid;
	u8 el;
	u8 security;
	bool aarch64;
	bool has_id, has_vmid; /* the value has been traced since the last Trace Info */
};

struct packet {
	u8 kind;
	bool has_address, has_context, has_count;
	bool mispredict;
	bool at_target; /* the exception came before the previous branch's target ran */
	u16 number;
	u32 size;
	u32 count, commit, cancel;
	struct atoms atoms;
	u64 address; /* bit 0 is THUMB */
	u64 value;
	struct context context;
};

/* The state that earlier packets set, and that later packets are compressed against. */
struct packet_parser {
	const struct source *source;
	u64 history[ADDRESS_HISTORY];
	u64 timestamp;
	u32 cycle_threshold;
	struct context context;
	bool aarch32; /* the context is AArch32, so a 32-bit address has no upper half */
};

/* Parses one packet. PACKET_SIZE_MAX bytes must be readable, even if the packet is shorter. */
void packet_parse(struct packet_parser *parser, const u8 *bytes, struct packet *packet);

#endif
