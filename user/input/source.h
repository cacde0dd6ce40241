/* SPDX-License-Identifier: MIT */
#ifndef INPUT_SOURCE_H
#define INPUT_SOURCE_H

#include "image/space.h"

enum protocol {
	PROTOCOL_ETMV4,
	PROTOCOL_ETE,
	PROTOCOL_ETMV3,
	PROTOCOL_PTM,
	PROTOCOL_STM, /* software trace: named and skipped */
	PROTOCOL_ITM, /* likewise */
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

/* The registers that decoding depends on. */
enum trace_register {
	TRCCONFIGR,
	TRCIDR0,
	TRCIDR1,
	TRCIDR2,
	TRCIDR8,
	TRCDEVARCH,
	ETMCR,
	ETMIDR,
	ETMCCER,
	TRACE_REGISTER_COUNT
};

/* Which field of a context packet holds the thread's ID. */
enum tid_field {
	TID_NOT_TRACED,
	TID_IN_CONTEXT_ID,
	TID_IN_VMID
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

	/* Dumps say what the core could see. Otherwise the machine knows, by thread. */
	bool has_memory;
	const struct space *memory[SECURITY_COUNT][EL_COUNT];
};

#endif
