/* SPDX-License-Identifier: MIT */
/* The table of trace protocols. Code that depends on the protocol reads its row. */
#ifndef PROTOCOL_PROTOCOL_H
#define PROTOCOL_PROTOCOL_H

#include "base/types.h"

/* The protocols that have an engine come first. */
enum protocol {
	PROTOCOL_ETMV4,
	PROTOCOL_ETE,
	PROTOCOL_ETMV3,
	PROTOCOL_PTM,
	PROTOCOL_STM,
	PROTOCOL_ITM,
	PROTOCOL_COUNT
};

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

struct protocol_register {
	const char *name;
	enum trace_register index;
	u32 usual; /* the value to assume if the input does not give one */
};

struct protocol_info {
	const char *name; /* as --protocol takes it */
	/* Only decode/ looks inside an engine. Software trace has none, and is skipped. */
	const struct engine *engine;
	bool etm4_packets;    /* protocol/etm4/ parses its packets */
	bool may_be_cortex_m; /* assume that an ITM can share its port, whatever the profile */
	u8 async_size;	      /* an A-sync is zeros and then ASYNC_END */
	u8 id_shift;	      /* the lowest bit of the trace ID in @id_register */

	const char *unit_name;		/* with a CPU's number, it names that CPU's trace unit */
	const char *device_type;	/* in a snapshot that we write */
	const char *device_prefixes[2]; /* of the type in a snapshot that we read */

	const char *id_register;				  /* holds the trace ID */
	struct protocol_register registers[TRACE_REGISTER_COUNT]; /* ends at a NULL name */
	const char *register_help;				  /* lists them for the user */
};

#define ASYNC_END 0x80

extern const struct protocol_info protocols[PROTOCOL_COUNT];

#endif
