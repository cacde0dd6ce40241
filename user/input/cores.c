// SPDX-License-Identifier: MIT
/* The trace protocol and register values of known Arm cores. */
#include "input/registers.h"

#include "base/choice.h"

/* Bit 20 of ETMIDR selects a branch encoding that differs from the Cortex-A7's. */
static const u32 m4[TRACE_REGISTER_COUNT] = { [ETMIDR] = 0x4114f250, [ETMCCER] = 0x18541800 };
/* These have no context IDs. They differ in TRCIDR0.COMMOPT, which shapes cycle counts. */
static const u32 m7[TRACE_REGISTER_COUNT] = {
	[TRCCONFIGR] = 0x1, [TRCIDR0] = 0x080006e1, [TRCIDR1] = 0x4100f401, [TRCIDR2] = 0x4
};
static const u32 m55[TRACE_REGISTER_COUNT] = {
	[TRCCONFIGR] = 0x1, [TRCIDR0] = 0x280006e1, [TRCIDR1] = 0x4100f454, [TRCIDR2] = 0x4
};

static const struct core cores[] = {
	{ "cortex-m3", PROTOCOL_ETMV3, PROFILE_M, m4 },
	{ "cortex-m4", PROTOCOL_ETMV3, PROFILE_M, m4 },
	{ "cortex-m23", PROTOCOL_ETMV3, PROFILE_M, m4 },
	{ "cortex-m7", PROTOCOL_ETMV4, PROFILE_M, m7 },
	{ "cortex-m33", PROTOCOL_ETMV4, PROFILE_M, m55 },
	{ "cortex-m35p", PROTOCOL_ETMV4, PROFILE_M, m55 },
	{ "cortex-m52", PROTOCOL_ETMV4, PROFILE_M, m55 },
	{ "cortex-m55", PROTOCOL_ETMV4, PROFILE_M, m55 },
	{ "cortex-m85", PROTOCOL_ETMV4, PROFILE_M, m55 },
	{ "cortex-r4", PROTOCOL_ETMV3, PROFILE_R, NULL },
	{ "cortex-r5", PROTOCOL_ETMV3, PROFILE_R, NULL },
	{ "cortex-r7", PROTOCOL_ETMV4, PROFILE_R, NULL },
	{ "cortex-r8", PROTOCOL_ETMV4, PROFILE_R, NULL },
	{ "cortex-r52", PROTOCOL_ETMV4, PROFILE_R, NULL },
	{ "cortex-r82", PROTOCOL_ETMV4, PROFILE_R, NULL },
	{ "cortex-a5", PROTOCOL_ETMV3, PROFILE_A, NULL },
	{ "cortex-a7", PROTOCOL_ETMV3, PROFILE_A, NULL },
	{ "cortex-a8", PROTOCOL_ETMV3, PROFILE_A, NULL },
	{ "cortex-a9", PROTOCOL_PTM, PROFILE_A, NULL },
	{ "cortex-a15", PROTOCOL_PTM, PROFILE_A, NULL },
	{ "cortex-a17", PROTOCOL_PTM, PROFILE_A, NULL },
	{ "cortex-a32", PROTOCOL_ETMV4, PROFILE_A, NULL },
	{ "cortex-a35", PROTOCOL_ETMV4, PROFILE_A, NULL },
	{ "cortex-a53", PROTOCOL_ETMV4, PROFILE_A, NULL },
	{ "cortex-a55", PROTOCOL_ETMV4, PROFILE_A, NULL },
	{ "cortex-a57", PROTOCOL_ETMV4, PROFILE_A, NULL },
	{ "cortex-a72", PROTOCOL_ETMV4, PROFILE_A, NULL },
	{ "cortex-a73", PROTOCOL_ETMV4, PROFILE_A, NULL },
	{ "cortex-a75", PROTOCOL_ETMV4, PROFILE_A, NULL },
	{ "cortex-a76", PROTOCOL_ETMV4, PROFILE_A, NULL },
	{ "cortex-a77", PROTOCOL_ETMV4, PROFILE_A, NULL },
	{ "cortex-a78", PROTOCOL_ETMV4, PROFILE_A, NULL },
	{ "cortex-x1", PROTOCOL_ETMV4, PROFILE_A, NULL },
	{ "neoverse-n1", PROTOCOL_ETMV4, PROFILE_A, NULL },
	{ "neoverse-v1", PROTOCOL_ETMV4, PROFILE_A, NULL },
	{ "cortex-a510", PROTOCOL_ETE, PROFILE_A, NULL },
	{ "cortex-a520", PROTOCOL_ETE, PROFILE_A, NULL },
	{ "cortex-a710", PROTOCOL_ETE, PROFILE_A, NULL },
	{ "cortex-a715", PROTOCOL_ETE, PROFILE_A, NULL },
	{ "cortex-a720", PROTOCOL_ETE, PROFILE_A, NULL },
	{ "cortex-x2", PROTOCOL_ETE, PROFILE_A, NULL },
	{ "cortex-x3", PROTOCOL_ETE, PROFILE_A, NULL },
	{ "cortex-x4", PROTOCOL_ETE, PROFILE_A, NULL },
	{ "neoverse-n2", PROTOCOL_ETE, PROFILE_A, NULL },
	{ "neoverse-v2", PROTOCOL_ETE, PROFILE_A, NULL },
};

const struct core *core_take(const char *name, struct error *err)
{
	int index = choice_take(CHOICES(cores), "--core", name, err);

	return index < 0 ? NULL : &cores[index];
}

/* The table lists each protocol's M-profile cores from the oldest to the newest. */
const u32 *core_m_registers(enum protocol protocol, bool v8)
{
	const u32 *regs = NULL;

	for (const struct core *core = cores; core < cores + ARRAY_SIZE(cores); core++)
		if (core->protocol == protocol && core->profile == PROFILE_M && (v8 || !regs))
			regs = core->regs;
	return regs;
}
