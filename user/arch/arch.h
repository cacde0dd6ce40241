/* SPDX-License-Identifier: MIT */
/* What an instruction does to the flow of control, decided from its bits. */
#ifndef ARCH_ARCH_H
#define ARCH_ARCH_H

#include "base/types.h"

enum isa {
	ISA_A64,
	ISA_A32,
	ISA_T32,
	ISA_PPC64, /* big-endian */
	ISA_PPC64LE,
	ISA_X86_64,
	ISA_COUNT
};

static inline bool isa_is_arm(enum isa isa)
{
	return isa <= ISA_T32;
}

/* Finds the instruction set for an ELF header's e_machine. For 32-bit Arm it gives ISA_A32. */
bool isa_of_machine(u16 machine, bool big_endian, enum isa *isa);

enum insn_kind {
	INSN_NONE,
	INSN_JUMP,
	INSN_CALL,
	INSN_RETURN,
	INSN_SYSCALL,
	INSN_EXCEPTION_RETURN,
};

/* Why a trace unit may give an instruction an atom. A system call gets an exception instead. */
enum waypoint {
	WAYPOINT_NONE,
	WAYPOINT_BRANCH,
	WAYPOINT_ISB,
	WAYPOINT_TSTART,
	WAYPOINT_WFX, /* only where TRCIDR2.WFXMODE is set */
};

/* What an instruction does with the stack pointer, other than to add to it or subtract from it. */
enum sp_effect {
	SP_NONE,
	SP_LOAD,    /* sets it from another register or from memory, as a switch of stacks must */
	SP_RESTORE, /* sets it from the frame pointer */
	SP_BELOW,   /* puts an address below it in another register; A64 only */
};

struct insn {
	u64 target;	     /* of a direct branch */
	enum isa target_isa; /* likewise */
	enum insn_kind kind;
	enum waypoint waypoint;
	u8 size;
	u8 sp_effect;
	u8 it_length;	  /* of a T32 IT: how many instructions after it are conditional */
	bool conditional; /* by its own encoding: see insn_apply_it() */
	bool indirect;
};

/* What Linux puts over an instruction that has a kprobe, and after its copy of that instruction. */
#define A64_KPROBE_BREAKPOINT 0xd4200080      /* BRK #4 */
#define A64_KPROBE_SLOT_BREAKPOINT 0xd42000c0 /* BRK #6 */

#define A64_MRS 0xd5300000
#define A64_MRS_MASK 0xfff00000
#define A64_MRS_TPIDR_EL0 0xd53bd040 /* into x0 */

/* Decodes the instruction at @code, which runs at @address. False if @size cuts it short. */
bool insn_decode(enum isa isa, const u8 *code, size_t size, u64 address, struct insn *insn);

/* Four bytes of code, in the byte order of @isa. */
static inline u32 insn_word(enum isa isa, const u8 *code)
{
	return isa == ISA_PPC64 ? __builtin_bswap32(load_le32(code)) : load_le32(code);
}

/* The length of the Arm instruction at @code, of which two bytes must be there. */
static inline unsigned int insn_size(enum isa isa, const u8 *code)
{
	/* A 32-bit T32 instruction begins with 0b11101, 0b11110 or 0b11111. */
	return isa == ISA_T32 && code[1] >> 3 < 0x1d ? 2 : 4;
}

/* How many instructions begin in the @size bytes at @code. */
u64 insn_count(enum isa isa, const u8 *code, size_t size);
/* The offset at which the last of them begins. */
size_t insn_last(enum isa isa, const u8 *code, size_t size);
/* Of @count A64 instructions, how many at the start neither branch nor set the stack pointer. */
size_t a64_count_plain(const u8 *code, size_t count);

/*
 * The address that an instruction of @size bytes forms from its own: that of an A64 ADR, ADRP or
 * load of a literal, or of an x86 operand relative to RIP. False for anything else.
 */
bool insn_data_address(enum isa isa, const u8 *code, size_t size, u64 address, u64 *data);

/* Whether these bytes are only what is put between functions: NOPs, traps or zeros. */
bool code_is_padding(enum isa isa, const u8 *code, size_t size);

/* Call on consecutive instructions, with *@it_left zero at first. */
static inline void insn_apply_it(struct insn *insn, unsigned int *it_left)
{
	if (*it_left) {
		insn->conditional = true;
		--*it_left;
	}
	if (insn->it_length)
		*it_left = insn->it_length;
}

#endif
