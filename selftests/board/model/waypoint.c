// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"

#include "waypoint.h"

#define XZR 31
#define COND_NV 0xf

static const struct {
	uint32_t mask, value;
	unsigned int flags;
} encodings[] = {
	{ 0xfc000000, 0x14000000, 0 },				       /* B */
	{ 0xfc000000, 0x94000000, WAYPOINT_LINK },		       /* BL */
	{ 0xff000000, 0x54000000, WAYPOINT_CONDITIONAL },	       /* B.cond */
	{ 0x7c000000, 0x34000000, WAYPOINT_CONDITIONAL },	       /* CBZ, CBNZ, TBZ, TBNZ */
	{ 0xfee00000, 0xd6200000, WAYPOINT_INDIRECT | WAYPOINT_LINK }, /* BLR, BLRAx */
	{ 0xffe00000, 0xd6800000, WAYPOINT_INDIRECT | WAYPOINT_ERET }, /* ERET, ERETAx */
	{ 0xfe000000, 0xd6000000, WAYPOINT_INDIRECT },		       /* BR, BRAx, RET, RETAx */
	{ 0xfffff0ff, 0xd50330df, 0 },				       /* ISB */
};

unsigned int waypoint_classify(uint32_t insn)
{
	for (size_t i = 0; i < ARRAY_SIZE(encodings); i++)
		if ((insn & encodings[i].mask) == encodings[i].value)
			return WAYPOINT | encodings[i].flags;
	return 0;
}

static bool flags_satisfy(const CPUARMState *env, unsigned int cond)
{
	bool n = (int32_t)env->NF < 0, z = !env->ZF, c = env->CF, v = (int32_t)env->VF < 0;
	/* EQ, CS, MI, VS, HI, GE, GT and AL; an odd condition is the opposite. */
	const bool holds[] = { z, c, n, v, c && !z, n == v, n == v && !z, true };

	return cond == COND_NV || holds[cond / 2] != (cond & 1);
}

/* A conditional branch changes nothing that it tests, so this may be asked after it. */
bool waypoint_condition_holds(const CPUARMState *env, uint32_t insn)
{
	bool b_cond = extract32(insn, 30, 1), test_bit = extract32(insn, 25, 1);
	bool wide = extract32(insn, 31, 1), if_nonzero = extract32(insn, 24, 1);
	unsigned int rt = extract32(insn, 0, 5);
	uint64_t value;

	if (b_cond)
		return flags_satisfy(env, extract32(insn, 0, 4));
	value = rt == XZR ? 0 : env->xregs[rt];
	if (test_bit)
		value &= BIT_ULL(wide * 32 + extract32(insn, 19, 5));
	else if (!wide)
		value = (uint32_t)value;
	return !!value == if_nonzero;
}
