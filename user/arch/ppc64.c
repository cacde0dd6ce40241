// SPDX-License-Identifier: MIT
/* Classifies 64-bit PowerPC instructions, up to Power ISA 3.1, in either byte order. */
#include "arch/rules.h"

/* clang-format off */
#define PREFIX		ENCODING(0xfc000000, 0x04000000)
#define B		ENCODING(0xfc000000, 0x48000000)
#define BC		ENCODING(0xfc000000, 0x40000000)
#define BCL_NEXT	ENCODING(0xffffffff, 0x429f0005) /* bcl 20,31,$+4 */
#define BCLR		ENCODING(0xfc0007fe, 0x4c000020)
#define BCCTR		ENCODING(0xfc0007fe, 0x4c000420)
#define BCTAR		ENCODING(0xfc0007fe, 0x4c000460)
#define SC		ENCODING(0xffff0003, 0x44000002)
#define SCV		ENCODING(0xffff0003, 0x44000001)
#define NOP		ENCODING(0xffffffff, 0x60000000)
#define GROUP_END_NOP	ENCODING(0xffffffff, 0x60420000)

#define RFID		ENCODING(0xffffffff, 0x4c000024)
#define HRFID		ENCODING(0xffffffff, 0x4c000224)
#define URFID		ENCODING(0xffffffff, 0x4c000264)
#define RFSCV		ENCODING(0xffffffff, 0x4c0000a4)
#define RFEBB		ENCODING(0xfffff7ff, 0x4c000124)
/* Book III-E. */
#define RFI_RFCI	ENCODING(0xfffffffd, 0x4c000064)
#define RFMCI_RFDI	ENCODING(0xfffffffd, 0x4c00004c)
#define RFGI		ENCODING(0xffffffff, 0x4c0000cc)

/* Fields. */
#define LK		ENCODING(0x00000001, 0x00000001)
#define AA		ENCODING(0x00000002, 0x00000002)
#define BO_ALWAYS	ENCODING(0x02800000, 0x02800000) /* tests neither CR nor CTR */
/* clang-format on */

/* The displacement has @width bits, of which the last two are AA and LK. */
static void set_direct(u32 word, u64 address, unsigned int width, struct insn *insn)
{
	insn_set_direct(insn, is(word, LK) ? INSN_CALL : INSN_JUMP,
			(is(word, AA) ? 0 : address) + sign_extend(word & ~3u, width));
}

static bool returns_from_exception(u32 word)
{
	return is(word, RFID) || is(word, HRFID) || is(word, URFID) || is(word, RFSCV) ||
	       is(word, RFEBB) || is(word, RFI_RFCI) || is(word, RFMCI_RFDI) || is(word, RFGI);
}

static void classify(u32 word, u64 address, struct insn *insn)
{
	if (is(word, B)) {
		set_direct(word, address, 26, insn);
	} else if (is(word, BC) && !is(word, BCL_NEXT)) {
		set_direct(word, address, 16, insn);
		insn->conditional = !is(word, BO_ALWAYS);
	} else if (is(word, BCLR) || is(word, BCCTR) || is(word, BCTAR)) {
		if (is(word, LK))
			insn_set_indirect(insn, INSN_CALL);
		else
			insn_set_return_if(insn, is(word, BCLR));
		insn->conditional = !is(word, BO_ALWAYS);
	} else if (is(word, SC) || is(word, SCV)) {
		insn->kind = INSN_SYSCALL;
	} else if (returns_from_exception(word)) {
		insn_set_indirect(insn, INSN_EXCEPTION_RETURN);
	}
}

/* Defines the rules for one byte order. A prefix comes first in both. */
#define DEFINE_RULES(name, isa)                                                       \
	static void name##_classify(const u8 *code, u64 address, struct insn *insn)   \
	{                                                                             \
		classify(insn_word(isa, code), address, insn);                        \
	}                                                                             \
	static size_t name##_padding_size(const u8 *code, size_t size __maybe_unused) \
	{                                                                             \
		u32 word = insn_word(isa, code);                                      \
                                                                                      \
		return !word || is(word, NOP) || is(word, GROUP_END_NOP) ? 4 : 0;     \
	}                                                                             \
	static unsigned int name##_length(const u8 *code, size_t size __maybe_unused) \
	{                                                                             \
		return is(insn_word(isa, code), PREFIX) ? 8 : 4;                      \
	}                                                                             \
	const struct isa_rules name##_rules = { EM_PPC64,                             \
						(isa) == ISA_PPC64,                   \
						4,                                    \
						8,                                    \
						name##_classify,                      \
						name##_padding_size,                  \
						.length = name##_length }

DEFINE_RULES(ppc64, ISA_PPC64);
DEFINE_RULES(ppc64le, ISA_PPC64LE);
