/* SPDX-License-Identifier: MIT */
/* Splits code into blocks. A block is the instructions that one atom covers, up to a waypoint. */
#ifndef DECODE_FLOW_BLOCK_H
#define DECODE_FLOW_BLOCK_H

#include "arch/arch.h"
#include "image/space.h"
#include "protocol/etm4/encoding.h"

/* No real code is this long without a branch. The limit bounds the cost of a bad address. */
#define BLOCK_SIZE_MAX (4 * MIB)

/* The address spaces that a core could see, and how to decode the instructions in them. */
struct code {
	const struct space *spaces[2]; /* searched in order */
	u32 aarch64;
	u32 wfx_waypoints;
	u32 id; /* unique within one cache */
};

const struct mapping *code_mapping(const struct code *code, u64 address, u64 *end);
/* Returns where the mapping at @address starts being visible, or @address if there is none. */
u64 code_visible_start(const struct code *code, u64 address);
/* Copies up to @wanted bytes, crossing into adjacent mappings. Returns the number copied. */
size_t code_read(const struct code *code, u64 address, u8 *to, size_t wanted);
/* Bit 0 of @pc is THUMB. Returns false if the instruction is not available. */
bool code_insn(const struct code *code, u64 pc, struct insn *insn);
/* Returns true if the instruction before @address is a call. Only for A64 and A32 code. */
bool code_follows_call(const struct code *code, u64 address);

static inline enum isa code_isa(const struct code *code, u64 pc)
{
	return pc & THUMB ? ISA_T32 : code->aarch64 ? ISA_A64 : ISA_A32;
}

/* A block fits one cache line, because following @next is the decoder's inner loop. */
struct block {
	const struct code *code;
	u64 pc; /* bit 0 is THUMB */

	/* The successors for N and E atoms. Each is set once, when first followed without error. */
	struct block *next[2];
	union {
		u64 count[2];
		/*
		 * While another thread reads the blocks, the counts are kept apart from them.
		 * Otherwise the two threads would compete for each block's cache line.
		 */
		u64 *count_apart;
	};

	u32 size;
	u32 instructions; /* zero if there is no code at @pc */

	/* These describe the last instruction. */
	s32 displacement; /* from @pc to a direct branch's target, including the THUMB bit */
	u8 last_size;
	u8 kind : 4;	  /* enum insn_kind */
	u8 sp_effect : 4; /* the last SP_LOAD or SP_RESTORE of any of its instructions */
	bool is_call;
	bool waypoint : 1; /* false if the block ends before a waypoint */
	bool branch : 1;
	bool indirect : 1;
	bool conditional : 1;
	bool must_be_taken : 1;
	/* These describe the whole block. */
	bool incomplete : 1; /* code is missing, or an instruction straddles the requested end */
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

/* Such a block may switch coroutines, so its order among other CPUs' blocks matters. */
static inline bool block_loads_sp(const struct block *block)
{
	return block->sp_effect == SP_LOAD;
}

/* Returns the next PC, with its THUMB bit. Not valid for a taken indirect branch. */
static inline u64 block_successor(const struct block *block, bool taken)
{
	u64 pc = block->pc + (taken && block->branch ? (s64)block->displacement : block->size);

	return block->code->aarch64 ? pc : (u32)pc;
}

/* Fills in a block whose @code and @pc are set. Reads @size bytes or, if 0, through a waypoint. */
void block_read(struct block *block, u64 size);

#endif
