// SPDX-License-Identifier: MIT
/* What branch_rules_test.sh cannot see: waypoints, and instructions newer than its assembler. */
#include "arch/arch.h"

#include "kselftest_harness.h"

#define HERE 0x10000

/* A 32-bit T32 @word has its first halfword on top, as the manual writes it. */
static struct insn decode_at(enum isa isa, u32 word, u64 address)
{
	u32 stored = htole32(isa == ISA_T32 && word >> 16 ? word << 16 | word >> 16 : word);
	struct insn insn = { 0 };

	insn_decode(isa, (const u8 *)&stored, sizeof(stored), address, &insn);
	return insn;
}

static struct insn decode(enum isa isa, u32 word)
{
	return decode_at(isa, word, HERE);
}

TEST(waypoints)
{
	static const struct {
		const char *text;
		enum isa isa;
		u32 word;
		enum waypoint waypoint;
	} cases[] = {
		{ "isb", ISA_A64, 0xd5033fdf, WAYPOINT_ISB },
		{ "dsb sy", ISA_A64, 0xd5033f9f, WAYPOINT_NONE },
		{ "sb", ISA_A64, 0xd50330ff, WAYPOINT_NONE },
		{ "wfe", ISA_A64, 0xd503205f, WAYPOINT_WFX },
		{ "wfi", ISA_A64, 0xd503207f, WAYPOINT_WFX },
		{ "wfet x1", ISA_A64, 0xd5031001, WAYPOINT_WFX },
		{ "wfit x1", ISA_A64, 0xd5031021, WAYPOINT_WFX },
		{ "yield", ISA_A64, 0xd503203f, WAYPOINT_NONE },
		{ "tstart x2", ISA_A64, 0xd5233062, WAYPOINT_TSTART },
		{ "ttest x2", ISA_A64, 0xd5233162, WAYPOINT_NONE },
		{ "svc #0", ISA_A64, 0xd4000001, WAYPOINT_NONE },
		{ "texit", ISA_A64, 0xd6ff03e0, WAYPOINT_BRANCH },
		{ "isb", ISA_A32, 0xf57ff06f, WAYPOINT_ISB },
		{ "mcr p15, 0, r0, c7, c5, 4", ISA_A32, 0xee070f95, WAYPOINT_ISB },
		{ "dmb ish", ISA_A32, 0xf57ff05b, WAYPOINT_NONE },
		{ "wfe", ISA_A32, 0xe320f002, WAYPOINT_WFX },
		{ "wfi", ISA_A32, 0xe320f003, WAYPOINT_WFX },
		{ "svc #0", ISA_A32, 0xef000000, WAYPOINT_NONE },
		{ "isb", ISA_T32, 0xf3bf8f6f, WAYPOINT_ISB },
		{ "dsb sy", ISA_T32, 0xf3bf8f4f, WAYPOINT_NONE },
		{ "wfe", ISA_T32, 0xbf20, WAYPOINT_WFX },
		{ "wfi.w", ISA_T32, 0xf3af8003, WAYPOINT_WFX },
		{ "sev", ISA_T32, 0xbf40, WAYPOINT_NONE },
		{ "svc #0", ISA_T32, 0xdf00, WAYPOINT_NONE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(cases[i].waypoint, decode(cases[i].isa, cases[i].word).waypoint)
		TH_LOG("%s", cases[i].text);
	}
}

TEST(writes_of_the_stack_pointer)
{
	static const struct {
		const char *text;
		enum isa isa;
		u32 word;
		enum sp_effect effect;
	} cases[] = {
		{ "mov sp, x9", ISA_A64, 0x9100013f, SP_LOAD },
		{ "add sp, x0, #0xb0", ISA_A64, 0x9102c01f, SP_LOAD },
		{ "and sp, x1, #-16", ISA_A64, 0x927cec3f, SP_LOAD },
		{ "mov sp, x29", ISA_A64, 0x910003bf, SP_RESTORE },
		{ "sub sp, sp, #16", ISA_A64, 0xd10043ff, SP_NONE },
		{ "sub x9, sp, #16", ISA_A64, 0xd10043e9, SP_BELOW },
		{ "mov x9, sp", ISA_A64, 0x910003e9, SP_NONE },
		{ "cmp x1, #0", ISA_A64, 0xf100003f, SP_NONE },
		{ "mov sp, r1", ISA_A32, 0xe1a0d001, SP_LOAD },
		{ "ldr sp, [r0]", ISA_A32, 0xe590d000, SP_LOAD },
		{ "sub sp, fp, #4", ISA_A32, 0xe24bd004, SP_RESTORE },
		{ "sub sp, sp, #4", ISA_A32, 0xe24dd004, SP_NONE },
		{ "mov sp, r1", ISA_T32, 0x468d, SP_LOAD },
		{ "mov sp, r7", ISA_T32, 0x46bd, SP_RESTORE },
		{ "ldr.w sp, [r0]", ISA_T32, 0xf8d0d000, SP_LOAD },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(cases[i].effect, decode(cases[i].isa, cases[i].word).sp_effect)
		TH_LOG("%s", cases[i].text);
	}
}

TEST(compare_and_branch)
{
	struct insn forward = decode(ISA_A64, 0xf4010040); /* cbgt x0, x1, .+8 */

	EXPECT_EQ(INSN_JUMP, forward.kind);
	EXPECT_TRUE(forward.conditional);
	EXPECT_EQ(HERE + 8, forward.target);
	EXPECT_EQ(HERE - 4, decode(ISA_A64, 0x74c1bfe0).target);    /* cbbeq w0, w1, .-4 */
	EXPECT_EQ(HERE - 1024, decode(ISA_A64, 0x75e2a000).target); /* cbne w0, #5, .-1024 */
}

TEST(only_blx_changes_the_instruction_set)
{
	EXPECT_EQ(ISA_T32, decode(ISA_A32, 0xfa000000).target_isa); /* blx */
	EXPECT_EQ(ISA_A32, decode(ISA_A32, 0xeb000000).target_isa); /* bl */
	EXPECT_EQ(ISA_A32, decode(ISA_T32, 0xf000e800).target_isa); /* blx */
	EXPECT_EQ(ISA_T32, decode(ISA_T32, 0xf000f800).target_isa); /* bl */
}

TEST(aarch32_targets_wrap)
{
	EXPECT_EQ(0xfffffffc, decode_at(ISA_A32, 0xeafffffd, 0).target); /* b .-4 */
	EXPECT_EQ(0xfffffffc, decode_at(ISA_T32, 0xe7fc, 0).target);	 /* b .-4 */
	EXPECT_EQ(2, decode_at(ISA_T32, 0xe000, 0xfffffffe).target);	 /* b .+4 */
}

TEST(lengths)
{
	static const u8 thumb[] = { 0x00, 0xbf, 0xaf, 0xf3, 0x00, 0x80, 0xfe, 0xe7 };
	struct insn insn;

	EXPECT_EQ(3, insn_count(ISA_T32, thumb, sizeof(thumb))); /* nop; nop.w; b . */
	EXPECT_EQ(2, insn_count(ISA_A32, thumb, sizeof(thumb)));
	EXPECT_TRUE(insn_decode(ISA_T32, thumb, 2, HERE, &insn));
	EXPECT_FALSE(insn_decode(ISA_T32, thumb, 1, HERE, &insn));
	EXPECT_FALSE(insn_decode(ISA_T32, thumb + 2, 3, HERE, &insn));
	EXPECT_FALSE(insn_decode(ISA_A64, thumb, 3, HERE, &insn));
}

TEST_HARNESS_MAIN
