/* SPDX-License-Identifier: MIT */
/*
 * Writes ETMv4 and ETE, with none of the decoder's definitions. Where the architecture allows
 * several encodings it takes one at random. Bit 0 of an address stands for T32.
 */
#ifndef SUPPORT_ENCODER_H
#define SUPPORT_ENCODER_H

#include "base/vec.h"
#include "support/dice.h"

#define CYCLE_THRESHOLD 4

struct pe_context {
	u32 id;
	u8 el;
	bool aarch64;
};

struct encoder {
	struct dice *dice;
	u32 max_depth; /* of speculation */
	bool counts_cycles;

	VEC(u8) bytes;
	u64 history[3], timestamp;
	bool has_timestamp;
	char atoms[32]; /* not yet written, as E and N */
	u32 depth;
};

void encode_sync(struct encoder *encoder);
void encode_trace_on(struct encoder *encoder);
void encode_atom(struct encoder *encoder, bool taken);
/* The same atom, after a guess at it and a wrong path that are both taken back. */
void encode_mispredicted_atom(struct encoder *encoder, bool taken);
void encode_address(struct encoder *encoder, u64 address);
void encode_context(struct encoder *encoder, u64 address, const struct pe_context *context);
void encode_source_address(struct encoder *encoder, u64 address);
void encode_exception(struct encoder *encoder, u8 type, u64 return_address);
void encode_exception_return(struct encoder *encoder);
void encode_timestamp(struct encoder *encoder, u64 time);
/* @cycles is at least CYCLE_THRESHOLD. */
void encode_cycles(struct encoder *encoder, u32 cycles);
/* Writes the atoms that are waiting, and commits all but @left elements. */
void encode_commit(struct encoder *encoder, u32 left);

#endif
