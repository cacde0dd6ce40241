// SPDX-License-Identifier: MIT
/* Classifies T32 instructions. The A, R and M profiles agree on which encodings are branches. */
#include "arch/rules.h"

/* clang-format off */
/* 16-bit encodings. */
#define SVC		ENCODING(0xff00, 0xdf00)
#define B_T1		ENCODING(0xf000, 0xd000)
#define B_T2		ENCODING(0xf800, 0xe000)
#define CBZ_CBNZ	ENCODING(0xf500, 0xb100)
#define BX		ENCODING(0xff80, 0x4700) /* and BXNS */
#define BLX_REGISTER	ENCODING(0xff80, 0x4780) /* and BLXNS */
#define MOV_PC		ENCODING(0xff87, 0x4687)
#define ADD_PC		ENCODING(0xff87, 0x4487)
#define MOV_SP		ENCODING(0xff87, 0x4685)
#define POP_PC_T1	ENCODING(0xff00, 0xbd00)
#define WFE_WFI_T1	ENCODING(0xffef, 0xbf20)
#define IT_OR_HINT	ENCODING(0xff00, 0xbf00)

/* 32-bit encodings, first halfword on top. First, "branches and miscellaneous control". */
#define BRANCH_OR_CONTROL ENCODING(0xf8008000, 0xf0008000)
#define B_T3		ENCODING(0xf800d000, 0xf0008000)
#define B_T4		ENCODING(0xf800d000, 0xf0009000)
#define BL		ENCODING(0xf800d000, 0xf000d000)
#define BLX_IMMEDIATE	ENCODING(0xf800d001, 0xf000c000)
#define BXJ		ENCODING(0xfff0d000, 0xf3c08000)
#define SUBS_PC_LR	ENCODING(0xfff0d000, 0xf3d08000) /* and ERET */
#define ISB		ENCODING(0xfffffff0, 0xf3bf8f60)
#define WFE_WFI_T2	ENCODING(0xfffffffe, 0xf3af8002)
/* Armv8.1-M's loops. DLS and BF only set up a later branch, so they are not waypoints. */
#define LE		ENCODING(0xfffff001, 0xf00fc001)
#define LETP		ENCODING(0xfffff001, 0xf01fc001)
#define LE_FOREVER	ENCODING(0xfffff001, 0xf02fc001)
#define WLS		ENCODING(0xfff0f001, 0xf040c001)
#define WLSTP		ENCODING(0xffc0f001, 0xf000c001)

/* 32-bit encodings of other classes. */
#define LDR_PC		ENCODING(0xff70f000, 0xf850f000)
#define LDR_SP		ENCODING(0xff70f000, 0xf850d000)
#define POP_PC_T4	ENCODING(0xffffff00, 0xf85dfb00) /* LDR PC, [SP], #imm */
#define CLRM		ENCODING(0xffff0000, 0xe89f0000) /* an LDM from the PC: bit 15 is APSR */
#define LDM_PC		ENCODING(0xffd08000, 0xe8908000)
#define LDMDB_PC	ENCODING(0xffd08000, 0xe9108000)
#define TBB_TBH		ENCODING(0xfff0ffe0, 0xe8d0f000)
#define RFEDB		ENCODING(0xffd00000, 0xe8100000)
#define RFEIA		ENCODING(0xffd00000, 0xe9900000)
#define BXAUT		ENCODING(0xfff00ff0, 0xfb500f10)
#define CP15ISB		ENCODING(0xffff0fff, 0xee070f95)
/* clang-format on */

static u32 bit(u32 word, unsigned int n)
{
	return word >> n & 1;
}

static void classify_narrow(u32 half, u32 pc, struct insn *insn)
{
	u32 it_mask = bits(half, 3, 0);

	if (is(half, SVC))
		insn->kind = INSN_SYSCALL;
	else if (is(half, B_T1) && bits(half, 11, 8) < COND_AL)
		insn_set_conditional(insn, pc + (u32)sign_extend(bits(half, 7, 0), 8) * 2);
	else if (is(half, B_T2))
		insn_set_direct(insn, INSN_JUMP, pc + (u32)sign_extend(bits(half, 10, 0), 11) * 2);
	else if (is(half, CBZ_CBNZ))
		insn_set_conditional(insn, pc + (u32)(bit(half, 9) << 6 | bits(half, 7, 3) << 1));
	else if (is(half, BX) || is(half, MOV_PC))
		insn_set_return_if(insn, bits(half, 6, 3) == REG_LR);
	else if (is(half, BLX_REGISTER))
		insn_set_indirect(insn, INSN_CALL);
	else if (is(half, ADD_PC))
		insn_set_indirect(insn, INSN_JUMP);
	else if (is(half, POP_PC_T1))
		insn_set_indirect(insn, INSN_RETURN);
	else if (is(half, MOV_SP))
		insn_set_sp_from(insn, bits(half, 6, 3));
	else if (is(half, WFE_WFI_T1))
		insn->waypoint = WAYPOINT_WFX;
	else if (is(half, IT_OR_HINT) && it_mask)
		insn->it_length = 4 - __builtin_ctz(it_mask);
}

/* S:J2:J1:imm6:imm11:0 */
static u32 conditional_offset(u32 word)
{
	return sign_extend(bit(word, 26) << 20 | bit(word, 11) << 19 | bit(word, 13) << 18 |
				   bits(word, 21, 16) << 12 | bits(word, 10, 0) << 1,
			   21);
}

/* S:I1:I2:imm10:imm11:0 */
static u32 long_offset(u32 word)
{
	u32 s = bit(word, 26), i1 = bit(word, 13) == s, i2 = bit(word, 11) == s;

	return sign_extend(s << 24 | i1 << 23 | i2 << 22 | bits(word, 25, 16) << 12 |
				   bits(word, 10, 0) << 1,
			   25);
}

/* immh:imml:0 */
static u32 loop_offset(u32 word)
{
	return bits(word, 10, 1) << 2 | bit(word, 11) << 1;
}

static void classify_control(u32 word, u32 pc, struct insn *insn)
{
	if (is(word, LE) || is(word, LETP))
		insn_set_conditional(insn, pc - loop_offset(word));
	else if (is(word, LE_FOREVER))
		insn_set_direct(insn, INSN_JUMP, pc - loop_offset(word));
	else if (is(word, WLS) || is(word, WLSTP))
		insn_set_conditional(insn, pc + loop_offset(word));
	else if (is(word, BXJ))
		insn_set_return_if(insn, bits(word, 19, 16) == REG_LR);
	else if (is(word, SUBS_PC_LR))
		insn_set_indirect(insn, INSN_EXCEPTION_RETURN);
	else if (is(word, ISB))
		insn->waypoint = WAYPOINT_ISB;
	else if (is(word, WFE_WFI_T2))
		insn->waypoint = WAYPOINT_WFX;
}

static void classify_branch_or_control(u32 word, u32 pc, struct insn *insn)
{
	if (is(word, BL)) {
		insn_set_direct(insn, INSN_CALL, pc + long_offset(word));
	} else if (is(word, BLX_IMMEDIATE)) {
		insn_set_direct(insn, INSN_CALL, (pc & ~3u) + long_offset(word));
		insn->target_isa = ISA_A32;
	} else if (is(word, B_T4)) {
		insn_set_direct(insn, INSN_JUMP, pc + long_offset(word));
	} else if (is(word, B_T3) && bits(word, 25, 22) < COND_AL) {
		insn_set_conditional(insn, pc + conditional_offset(word));
	} else {
		classify_control(word, pc, insn);
	}
}

static void classify_wide(u32 word, u32 pc, struct insn *insn)
{
	if (is(word, BRANCH_OR_CONTROL))
		classify_branch_or_control(word, pc, insn);
	else if (is(word, LDR_PC))
		insn_set_return_if(insn, is(word, POP_PC_T4));
	else if ((is(word, LDM_PC) && !is(word, CLRM)) || is(word, LDMDB_PC))
		insn_set_return_if(insn, bits(word, 19, 16) == REG_SP);
	else if (is(word, TBB_TBH))
		insn_set_indirect(insn, INSN_JUMP);
	else if (is(word, RFEDB) || is(word, RFEIA))
		insn_set_indirect(insn, INSN_EXCEPTION_RETURN);
	else if (is(word, BXAUT))
		insn_set_return_if(insn, bits(word, 19, 16) == REG_LR);
	else if (is(word, LDR_SP))
		insn->sp_effect = SP_LOAD;
	else if (is(word, CP15ISB))
		insn->waypoint = WAYPOINT_ISB;
}

static void t32_classify(const u8 *code, u64 address, struct insn *insn)
{
	u32 first = load_le16(code), pc = address + 4;

	if (insn->size == 2)
		classify_narrow(first, pc, insn);
	else
		classify_wide(first << 16 | load_le16(code + 2), pc, insn);
}

const struct isa_rules t32_rules = { EM_NONE, false,	    2,
				     4,	      t32_classify, .padding_size = arm_padding_size };
