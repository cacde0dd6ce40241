/* SPDX-License-Identifier: MIT */
/* The rules of each instruction set, and the helpers that they share. arch.c has the table. */
#ifndef ARCH_RULES_H
#define ARCH_RULES_H

#include <elf.h>

#include "arch/arch.h"

struct isa_rules {
	u16 machine; /* in the header of an ELF file; zero if another set stands for this one */
	bool big_endian;
	u8 shortest, longest;
	/* @code holds a whole instruction. @insn comes in describing a non-branch of that size. */
	void (*classify)(const u8 *code, u64 address, struct insn *insn);
	/* Returns the size of the padding instruction or zero byte at @code, or 0 if there is none.
	 */
	size_t (*padding_size)(const u8 *code, size_t size);
	/* Exceeds @size if the instruction is truncated. Arm's sets use insn_size() instead. */
	unsigned int (*length)(const u8 *code, size_t size);
	/* As insn_data_address(). This method is optional. */
	bool (*data_address)(const u8 *code, size_t size, u64 address, u64 *data);
};

extern const struct isa_rules a64_rules, a32_rules, t32_rules, ppc64_rules, ppc64le_rules,
	x86_64_rules;

size_t arm_padding_size(const u8 *code, size_t size);

/* The fixed bits of an encoding, and their values. */
#define ENCODING(mask, value) ((u64)(mask) << 32 | (value))

static inline bool is(u32 word, u64 encoding)
{
	return (word & encoding >> 32) == (u32)encoding;
}

/* AArch32's registers and conditions. */
enum {
	REG_THUMB_FP = 7,
	REG_FP = 11,
	REG_SP = 13,
	REG_LR = 14,
	REG_PC = 15,
	COND_AL = 14,
	COND_NONE = 15,
};

static inline void insn_set_sp_from(struct insn *insn, unsigned int source)
{
	if (source != REG_SP)
		insn->sp_effect = source == REG_FP || source == REG_THUMB_FP ? SP_RESTORE : SP_LOAD;
}

static inline void insn_set_direct(struct insn *insn, enum insn_kind kind, u64 target)
{
	insn->waypoint = WAYPOINT_BRANCH;
	insn->kind = kind;
	insn->target = target;
}

static inline void insn_set_conditional(struct insn *insn, u64 target)
{
	insn_set_direct(insn, INSN_JUMP, target);
	insn->conditional = true;
}

static inline void insn_set_indirect(struct insn *insn, enum insn_kind kind)
{
	insn->waypoint = WAYPOINT_BRANCH;
	insn->kind = kind;
	insn->indirect = true;
}

static inline void insn_set_return_if(struct insn *insn, bool returns)
{
	insn_set_indirect(insn, returns ? INSN_RETURN : INSN_JUMP);
}

#endif
