/* SPDX-License-Identifier: MIT */
/* Code, cut into the runs of instructions that one atom stands for. */
#ifndef DECODE_FLOW_BLOCK_H
#define DECODE_FLOW_BLOCK_H

#include "arch/arch.h"
#include "decode/etm4/encoding.h"
#include "image/space.h"

/* No real code runs this far without a branch, and a bad address must not cost more. */
#define BLOCK_SIZE_MAX (4 * MIB)

/* The code that a core could see, and how it was read. */
struct code {
	const struct space *spaces[2]; /* searched in turn */
	u32 aarch64;
	u32 wfx_waypoints;
	u32 id; /* within one cache */
};

const struct mapping *code_mapping(const struct code *code, u64 address, u64 *end);
/* Copies up to @wanted bytes, from adjoining mappings too, and gives their number. */
size_t code_read(const struct code *code, u64 address, u8 *to, size_t wanted);
/* @pc is an address with THUMB. False if the instruction is not to be had. */
bool code_insn(const struct code *code, u64 pc, struct insn *insn);
/* Whether a call returns to @address, in A64 or A32 code. */
bool code_follows_call(const struct code *code, u64 address);

static inline enum isa code_isa(const struct code *code, u64 pc)
{
	return pc & THUMB ? ISA_T32 : code->aarch64 ? ISA_A64 : ISA_A32;
}

/* One cache line: the walk along @next is the decoder's inner loop. */
struct block {
	const struct code *code;
	u64 pc; /* with THUMB */

	/* By atom, N then E. Set once a step has proved ordinary, and never changed. */
	struct block *next[2];
	u64 count[2];

	u32 size;
	u32 instructions; /* zero if there is no code at @pc */

	/* The last instruction. */
	s32 displacement; /* from @pc to a direct branch's target, with its THUMB */
	u8 last_size;
	u8 kind : 4;	  /* enum insn_kind */
	u8 sp_effect : 4; /* the last SP_LOAD or SP_RESTORE of any of its instructions */
	bool is_call;
	bool waypoint : 1; /* if not, the block was cut short */
	bool branch : 1;
	bool indirect : 1;
	bool conditional : 1;
	bool must_be_taken : 1;
	/* The block as a whole. */
	bool incomplete : 1; /* the code ran out, or an instruction straddles the wanted end */
	bool crosses_waypoint : 1;
	bool crosses_unconditional : 1;
};

static inline u64 block_start(const struct block *block)
{
	return block->pc & ~THUMB;
}

static inline u64 block_end(const struct block *block)
{
	return block_start(block) + block->size;
}

static inline u64 block_last(const struct block *block)
{
	return block_end(block) - block->last_size;
}

/* Where a step leads, with THUMB, unless it is a taken indirect branch. */
static inline u64 block_successor(const struct block *block, bool taken)
{
	u64 pc = block->pc + (taken && block->branch ? (s64)block->displacement : block->size);

	return block->code->aarch64 ? pc : (u32)pc;
}

/* Fills in a block whose @code and @pc are set: @size bytes or, if zero, through a waypoint. */
void block_read(struct block *block, u64 size);

#endif
