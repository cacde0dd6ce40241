// SPDX-License-Identifier: MIT
/* Classifies A32 instructions. */
#include "arch/rules.h"

/* clang-format off */
/* Encodings that have a condition field. */
#define B			ENCODING(0x0f000000, 0x0a000000)
#define BL			ENCODING(0x0f000000, 0x0b000000)
#define BX			ENCODING(0x0ff000f0, 0x01200010)
#define BXJ			ENCODING(0x0ff000f0, 0x01200020)
#define BLX_REGISTER		ENCODING(0x0ff000f0, 0x01200030)
#define ERET			ENCODING(0x0ff000f0, 0x01600060)
#define LDM_PC			ENCODING(0x0e108000, 0x08108000)
#define LDM_EXCEPTION_RETURN	ENCODING(0x0e508000, 0x08508000)
#define LDR_PC_IMMEDIATE	ENCODING(0x0e50f000, 0x0410f000)
#define LDR_PC_REGISTER		ENCODING(0x0e50f010, 0x0610f000)
#define POP_PC			ENCODING(0x0ffff000, 0x049df000) /* LDR PC, [SP], #imm */
#define MOV_PC_LR		ENCODING(0x0fffffff, 0x01a0f00e)
#define SVC			ENCODING(0x0f000000, 0x0f000000)
#define WFE_WFI			ENCODING(0x0ffffffe, 0x0320f002)
#define CP15ISB			ENCODING(0x0fff0fff, 0x0e070f95)
#define MOV_SP			ENCODING(0x0feffff0, 0x01a0d000)
#define SUB_TO_SP		ENCODING(0x0fe0f000, 0x0240d000)
#define LDR_SP			ENCODING(0x0e50f000, 0x0410d000)

/* Data processing with the PC in Rd, and the two groups in that space that do not write it. */
#define DATA_TO_PC		ENCODING(0x0c00f000, 0x0000f000)
#define TEST_OR_MISCELLANEOUS	ENCODING(0x0d800000, 0x01000000)
#define MULTIPLY_OR_EXTRA_LOAD	ENCODING(0x0e000090, 0x00000090)
#define SETS_FLAGS		ENCODING(0x00100000, 0x00100000)

/* Unconditional encodings. */
#define BLX_IMMEDIATE		ENCODING(0xfe000000, 0xfa000000)
#define RFE			ENCODING(0xfe500000, 0xf8100000)
#define ISB			ENCODING(0xfff000f0, 0xf5700060)
/* clang-format on */

/* In A32, the PC reads as the instruction's address plus 8. */
static u32 target(u32 word, u64 address)
{
	return address + 8 + sign_extend(bits(word, 23, 0), 24) * 4;
}

static void classify_unconditional(u32 word, u64 address, struct insn *insn)
{
	if (is(word, BLX_IMMEDIATE)) {
		insn_set_direct(insn, INSN_CALL, target(word, address) | bits(word, 24, 24) << 1);
		insn->target_isa = ISA_T32;
	} else if (is(word, RFE)) {
		insn_set_indirect(insn, INSN_EXCEPTION_RETURN);
	} else if (is(word, ISB)) {
		insn->waypoint = WAYPOINT_ISB;
	}
}

static void classify_load_multiple(u32 word, struct insn *insn)
{
	unsigned int base = bits(word, 19, 16);

	if (is(word, LDM_EXCEPTION_RETURN))
		insn_set_indirect(insn, INSN_EXCEPTION_RETURN);
	else /* An APCS function returns with an LDM based on the frame pointer. */
		insn_set_return_if(insn, base == REG_SP || base == REG_FP);
}

static void classify_data_processing(u32 word, struct insn *insn)
{
	if (is(word, TEST_OR_MISCELLANEOUS) || is(word, MULTIPLY_OR_EXTRA_LOAD))
		return;
	if (is(word, SETS_FLAGS))
		insn_set_indirect(insn, INSN_EXCEPTION_RETURN);
	else
		insn_set_return_if(insn, is(word, MOV_PC_LR));
}

/* All of these encodings have bit 15 set, so the caller tests that bit first. */
static void classify_write_to_pc(u32 word, struct insn *insn)
{
	if (is(word, BX) || is(word, BXJ))
		insn_set_return_if(insn, bits(word, 3, 0) == REG_LR);
	else if (is(word, BLX_REGISTER))
		insn_set_indirect(insn, INSN_CALL);
	else if (is(word, LDM_PC))
		classify_load_multiple(word, insn);
	else if (is(word, LDR_PC_IMMEDIATE) || is(word, LDR_PC_REGISTER))
		insn_set_return_if(insn, is(word, POP_PC));
	else if (is(word, DATA_TO_PC))
		classify_data_processing(word, insn);
}

static void a32_classify(const u8 *code, u64 address, struct insn *insn)
{
	u32 word = load_le32(code);
	unsigned int cond = bits(word, 31, 28);

	insn->conditional = cond < COND_AL;
	if (cond == COND_NONE)
		classify_unconditional(word, address, insn);
	else if (is(word, B))
		insn_set_direct(insn, INSN_JUMP, target(word, address));
	else if (is(word, BL))
		insn_set_direct(insn, INSN_CALL, target(word, address));
	else if (is(word, SVC))
		insn->kind = INSN_SYSCALL;
	else if (is(word, ERET))
		insn_set_indirect(insn, INSN_EXCEPTION_RETURN);
	else if (is(word, WFE_WFI))
		insn->waypoint = WAYPOINT_WFX;
	else if (is(word, CP15ISB))
		insn->waypoint = WAYPOINT_ISB;
	else if (is(word, MOV_SP))
		insn_set_sp_from(insn, bits(word, 3, 0));
	else if (is(word, SUB_TO_SP))
		insn_set_sp_from(insn, bits(word, 19, 16));
	else if (is(word, LDR_SP))
		insn->sp_effect = SP_LOAD;
	else if (word & BIT(REG_PC))
		classify_write_to_pc(word, insn);
}

const struct isa_rules a32_rules = { EM_ARM, false,	   4,
				     4,	     a32_classify, .padding_size = arm_padding_size };
