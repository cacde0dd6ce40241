// SPDX-License-Identifier: MIT
#include "protocol/protocol.h"

#include "protocol/etm4/encoding.h"

extern const struct engine etm4_engine, legacy_engine;

/* clang-format off */
#define REGISTER(name, usual) { #name, name, usual }

#define ETM4_FAMILY								\
	.engine = &etm4_engine, .etm4_packets = true, .async_size = ASYNC_SIZE,	\
	.id_register = "TRCTRACEIDR",						\
	.register_help = "TRCTRACEIDR, TRCCONFIGR, TRCIDR0 to TRCIDR13 and TRCDEVARCH"
#define LEGACY_FAMILY								\
	.engine = &legacy_engine, .async_size = 6, .id_register = "ETMTRACEIDR",	\
	.register_help = "ETMTRACEIDR, ETMCR, ETMIDR and ETMCCER"

const struct protocol_info protocols[PROTOCOL_COUNT] = {
	/* The usual values are a Cortex-A53's, which has no speculation and no Q elements. */
	[PROTOCOL_ETMV4] = { "etmv4", ETM4_FAMILY,
		.unit_name = "etm", .device_type = "ETM4", .device_prefixes = { "ETM4", "ETMv4" },
		.registers = { REGISTER(TRCCONFIGR, 0xc1), REGISTER(TRCIDR0, 0x28000ea1),
			       REGISTER(TRCIDR1, 0x4100f403), REGISTER(TRCIDR2, 0x488),
			       REGISTER(TRCIDR8, 0) } },
	/* They describe a similar trace unit. */
	[PROTOCOL_ETE] = { "ete", ETM4_FAMILY,
		.unit_name = "ete", .device_type = "ETE", .device_prefixes = { "ETE" },
		.registers = { REGISTER(TRCCONFIGR, 0xc1), REGISTER(TRCIDR0, 0x28000ea1),
			       REGISTER(TRCIDR1, 0x4100fff0), REGISTER(TRCIDR2, 0xc0001088),
			       REGISTER(TRCIDR8, 0), REGISTER(TRCDEVARCH, 0x47705a13) } },
	/* They are a Cortex-A7's. */
	[PROTOCOL_ETMV3] = { "etmv3", LEGACY_FAMILY, .may_be_cortex_m = true,
		.unit_name = "etm", .device_type = "ETM3", .device_prefixes = { "ETM3", "ETMv3" },
		.registers = { REGISTER(ETMCR, 0), REGISTER(ETMIDR, 0x410cf250),
			       REGISTER(ETMCCER, 0x344008f2) } },
	/* They are a Cortex-A15's. */
	[PROTOCOL_PTM] = { "ptm", LEGACY_FAMILY,
		.unit_name = "ptm", .device_type = "PTM1", .device_prefixes = { "PTM", "PFT" },
		.registers = { REGISTER(ETMCR, 0), REGISTER(ETMIDR, 0x411cf312),
			       REGISTER(ETMCCER, 0x34c01ac2) } },
	[PROTOCOL_STM] = { .device_type = "STM", .device_prefixes = { "STM" },
		.id_register = "STMTCSR", .id_shift = 16 },
	[PROTOCOL_ITM] = { .device_type = "ITM", .device_prefixes = { "ITM" },
		.id_register = "ITMTCR", .id_shift = 16 },
};
/* clang-format on */
