// SPDX-License-Identifier: MIT
#include "input/registers.h"

#include <stdio.h>
#include <strings.h>

#include "input/cores.h"

#define ETM4 BIT(PROTOCOL_ETMV4)
#define ETE BIT(PROTOCOL_ETE)
#define ETM3 BIT(PROTOCOL_ETMV3)
#define PTM BIT(PROTOCOL_PTM)

static const struct named_register {
	const char *name;
	u32 protocols;
	enum trace_register index;
	u32 usual;
} named[] = {
	/* The defaults are a Cortex-A53's, or similar for ETE: no speculation and no Q elements. */
	{ "TRCCONFIGR", ETM4 | ETE, TRCCONFIGR, 0xc1 },
	{ "TRCIDR0", ETM4, TRCIDR0, 0x28000ea1 },
	{ "TRCIDR1", ETM4, TRCIDR1, 0x4100f403 },
	{ "TRCIDR2", ETM4, TRCIDR2, 0x488 },
	{ "TRCIDR0", ETE, TRCIDR0, 0x28000ea1 },
	{ "TRCIDR1", ETE, TRCIDR1, 0x4100fff0 },
	{ "TRCIDR2", ETE, TRCIDR2, 0xc0001088 },
	{ "TRCIDR8", ETM4 | ETE, TRCIDR8, 0 },
	{ "TRCDEVARCH", ETE, TRCDEVARCH, 0x47705a13 },
	/* The defaults are a Cortex-A7's for ETMv3, and a Cortex-A15's for PTM. */
	{ "ETMCR", ETM3 | PTM, ETMCR, 0 },
	{ "ETMIDR", ETM3, ETMIDR, 0x410cf250 },
	{ "ETMCCER", ETM3, ETMCCER, 0x344008f2 },
	{ "ETMIDR", PTM, ETMIDR, 0x411cf312 },
	{ "ETMCCER", PTM, ETMCCER, 0x34c01ac2 },
};

static const struct {
	const char *name;
	u32 protocols;
	u8 shift;
} trace_id_fields[] = {
	{ "TRCTRACEIDR", ETM4 | ETE, 0 },
	{ "ETMTRACEIDR", ETM3 | PTM, 0 },
	{ "STMTCSR", BIT(PROTOCOL_STM), 16 },
	{ "ITMTCR", BIT(PROTOCOL_ITM), 16 },
};

/* Users copy these along with the other registers, so accept them although they are not needed. */
static bool is_unused(const struct source *source, const char *name)
{
	static const char *const unused[] = { "TRCIDR", "TRCAUTHSTATUS", "TRCDEVARCH" };

	for (size_t i = 0; i < ARRAY_SIZE(unused); i++)
		if (!strncasecmp(name, unused[i], strlen(unused[i])))
			return BIT(source->protocol) & (ETM4 | ETE);
	return false;
}

bool registers_set(struct registers *registers, const char *name, u64 value)
{
	struct source *source = registers->source;

	for (size_t i = 0; i < ARRAY_SIZE(named); i++) {
		if (named[i].protocols & BIT(source->protocol) &&
		    !strcasecmp(name, named[i].name)) {
			source->regs[named[i].index] = value;
			registers->given |= BIT(named[i].index);
			return true;
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(trace_id_fields); i++) {
		if (trace_id_fields[i].protocols & BIT(source->protocol) &&
		    !strcasecmp(name, trace_id_fields[i].name)) {
			source->trace_id = bits(value >> trace_id_fields[i].shift, 6, 0);
			return true;
		}
	}
	return is_unused(source, name);
}

void registers_finish(struct registers *registers, notice_fn *notice)
{
	struct source *source = registers->source;
	char assumed[ARRAY_SIZE(named) * sizeof(" TRCDEVARCH=0x12345678")];
	const u32 *usual = registers->usual;
	size_t length = 0;

	if (!usual && source->profile == PROFILE_M)
		usual = core_m_registers(source->protocol, true);
	for (const struct named_register *reg = named; reg < named + ARRAY_SIZE(named); reg++) {
		if (!(reg->protocols & BIT(source->protocol)) || registers->given & BIT(reg->index))
			continue;
		source->regs[reg->index] = usual ? usual[reg->index] : reg->usual;
		length += snprintf(assumed + length, sizeof(assumed) - length, " %s=0x%x",
				   reg->name, source->regs[reg->index]);
	}
	if (length)
		notify(notice, "%s: assuming a %s's%s", source->name,
		       usual ? "Cortex-M" : "common core", assumed);
	if (source->regs[TRCCONFIGR] & TRCCONFIGR_CID)
		source->tid_field = TID_IN_CONTEXT_ID;
}
