/* SPDX-License-Identifier: MIT */
/*
 * Reads tokens in batches, so that their memos have been prefetched by the time they are needed.
 * Timestamps and cycle counts do not affect the path, so a batch can continue past them.
 */
#ifndef DECODE_ETM4_BATCH_H
#define DECODE_ETM4_BATCH_H

#include "decode/etm4/token.h"
#include "protocol/etm4/scanner.h"

#define BATCH_MIN 96
/* The last read of a batch adds one window, which has at most two tokens for each byte. */
#define BATCH_MAX (BATCH_MIN + 2 * TOKEN_WINDOW)
#define BATCH_TIMES_MAX 256
#define ALL_ATOMS UINT32_MAX

/* A timestamp or a cycle count that came after @atoms of the atoms of token number @token. */
struct batch_time {
	u16 token;
	bool is_cycles;
	u32 atoms;
	u64 time;
};

struct batch {
	/* The caller sets these, and then calls batch_init(). */
	const struct token_table *table; /* or NULL */
	u8 *companion; /* also prefetched, with two lines for each of the table's; or NULL */
	bool absorbs;  /* take timestamps and cycle counts */
	bool keeps_times;
	bool keeps_cycles; /* in @times, and not as a sum. It needs @joins */
	/*
	 * A cycle count ends an atom packet at an arbitrary point, so the same atoms come packed in
	 * many ways. If this is set, they are unpacked and joined into tokens of a fixed length,
	 * counted from the last address. A token with no target is then always followed by atoms.
	 */
	bool joins;

	size_t count, time_count;
	u64 cycles;
	struct token tokens[BATCH_MAX];
	/* In order. Those of token number @count are carried over to the next batch. */
	struct batch_time times[BATCH_TIMES_MAX];

	u64 address; /* the last one before the pending atoms */
	u64 pending; /* atoms that are not yet in a joined token */
	unsigned int pending_count;
	struct tokeniser tokeniser;
};

/* Prepares to read one piece. */
void batch_init(struct batch *batch);
/* Reads the next batch. Returns false if the next packet does not begin a token. */
bool batch_read(struct batch *batch, struct scanner *scanner);
/* Once batch_read() returns false, this makes a last batch, whose token has no memo to find. */
void batch_finish(struct batch *batch);

#endif
