// SPDX-License-Identifier: MIT
#include "decode/etm4/batch.h"

#include <pthread.h>

/* Longer tokens need fewer lookups, but repeat less often. */
#define JOINED_ATOMS 24

/*
 * The atoms of two packets, above their count. The index has the low seven bits of each header, so
 * that of a missing packet is zero.
 */
static u64 packet_pairs[1 << 14];

static void fill_packet_pairs(void)
{
	const size_t count = ARRAY_SIZE(atom_packets);

	for (size_t first = 0; first < count; first++) {
		const struct atoms *a = &atom_packets[first];

		packet_pairs[count + first] = (u64)a->taken << 8 | a->count;
		for (size_t second = 0; second < count; second++) {
			const struct atoms *b = &atom_packets[second];

			packet_pairs[(count + second) << 7 | (count + first)] =
				((u64)b->taken << a->count | a->taken) << 8 | (a->count + b->count);
		}
	}
}

void batch_init(struct batch *batch)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	batch->count = batch->time_count = 0;
	batch->cycles = batch->pending = batch->pending_count = 0;
	tokeniser_init(&batch->tokeniser);
	if (batch->joins)
		pthread_once(&once, fill_packet_pairs);
}

/* The joiner's state, which the compiler can keep in registers. */
struct joiner {
	struct token *next;
	u64 atoms;
	unsigned int count;
};

static inline void join_atoms(struct joiner *joiner, u64 atoms, unsigned int count)
{
	joiner->atoms |= atoms << joiner->count;
	for (joiner->count += count; joiner->count > JOINED_ATOMS; joiner->count -= JOINED_ATOMS) {
		joiner->next->atoms = token_of_atoms(joiner->atoms, JOINED_ATOMS);
		joiner->next++->target = NO_TARGET;
		joiner->atoms >>= JOINED_ATOMS;
	}
}

/* This is branch-free. Without a target, the token is written but not kept. */
static inline void join_target(struct joiner *joiner, u64 target)
{
	bool ends = target != NO_TARGET;

	joiner->next->atoms = token_of_atoms(joiner->atoms, joiner->count);
	joiner->next->target = target;
	joiner->next += ends;
	joiner->atoms &= (u64)ends - 1;
	joiner->count &= (u64)ends - 1;
}

static void join(struct batch *batch, const struct token *token, size_t count)
{
	struct joiner joiner = { batch->tokens + batch->count, batch->pending,
				 batch->pending_count };

	for (const struct token *end = token + count; token < end; token++) {
		u64 pairs = (token->atoms & 0x007f007f007f007f) |
			    (token->atoms >> 1 & 0x3f803f803f803f80);
		u64 atoms = 0, sum = 0;

#pragma GCC unroll 4
		for (int shift = 48; shift >= 0; shift -= 16) {
			u64 pair = packet_pairs[(u16)(pairs >> shift)];

			atoms = atoms << (pair & 63) | pair >> 8;
			sum += pair;
		}
		if (likely((u8)sum <= 64 - JOINED_ATOMS))
			join_atoms(&joiner, atoms, (u8)sum);
		else
			for (u64 left = token->atoms; left; left >>= 8)
				join_atoms(&joiner, packet_pairs[left & 0x7f] >> 8,
					   (u8)packet_pairs[left & 0x7f]);
		join_target(&joiner, token->target);
	}
	batch->count = joiner.next - batch->tokens;
	batch->pending = joiner.atoms;
	batch->pending_count = joiner.count;
}

static void find_lines(struct batch *batch, struct token *token)
{
	const struct token_table table = *batch->table;
	u64 address = batch->address;

	for (; token < batch->tokens + batch->count; token++) {
		u64 line = token_hash(address, token->atoms, token->target) >> table.shift;

		token->line = table.lines + line * CACHE_LINE;
		__builtin_prefetch(token->line, true);
		if (batch->companion)
			__builtin_prefetch(batch->companion + line * 2 * CACHE_LINE);
		address = token->target == NO_TARGET ? address : token->target;
	}
	batch->address = address;
}

static bool read_tokens(struct batch *batch, struct scanner *scanner)
{
	struct token fragments[TOKENS_PER_WINDOW];
	bool joins = batch->joins;
	size_t count = tokens_read(&batch->tokeniser, &scanner->parser, &scanner->at, scanner->end,
				   joins ? fragments : batch->tokens + batch->count,
				   joins ? NULL : batch->table);

	if (joins)
		join(batch, fragments, count);
	else
		batch->count += count;
	return count;
}

/* Whether the last packet that is in a token was an atom packet. */
static bool is_open(const struct batch *batch)
{
	return batch->joins ? batch->pending_count :
			      batch->tokens[batch->count - 1].target == NO_TARGET;
}

static void add_target(struct batch *batch, u64 target)
{
	if (batch->joins)
		join(batch, &(struct token){ .target = target }, 1);
	else
		batch->tokens[batch->count - 1].target = target;
}

static void add_time(struct batch *batch, u64 time, bool is_cycles)
{
	struct batch_time *added = &batch->times[batch->time_count++];

	if (batch->joins || !is_open(batch))
		*added = (struct batch_time){ batch->count, is_cycles, batch->pending_count, time };
	else
		*added = (struct batch_time){ batch->count - 1, is_cycles, ALL_ATOMS, time };
}

static bool is_timing_packet(u8 header)
{
	return (header & ~1) == HEADER_TIMESTAMP ||
	       (header >= HEADER_CYCLE_COUNT_F2 && header < HEADER_DATA_SYNC);
}

/* Consumes a timestamp or a cycle count, or an address that one has parted from its atoms. */
static bool absorb(struct batch *batch, struct scanner *scanner)
{
	u8 header = *scanner->at;
	bool completes = header >= HEADER_ADDRESS && header < HEADER_Q && is_open(batch);
	u64 time_before = scanner->parser.timestamp;
	struct packet packet;

	if (!(completes || (is_timing_packet(header) && batch->time_count < BATCH_TIMES_MAX)) ||
	    scanner->end - scanner->at < PACKET_SIZE_MAX)
		return false;
	packet_parse(&scanner->parser, scanner->at, &packet);
	if (packet.kind == PACKET_INVALID)
		return false;
	if (packet.kind == PACKET_TIMESTAMP && batch->keeps_times) {
		/* Time must not go backwards in a batch, and a sync forgets the last time. */
		if (!time_before || packet.value < time_before ||
		    !source_has_timestamps(scanner->parser.source)) {
			scanner->parser.timestamp = time_before;
			return false;
		}
		add_time(batch, packet.value, false);
	}
	if (packet.kind == PACKET_CYCLE_COUNT && packet.has_count) {
		if (batch->keeps_cycles)
			add_time(batch, packet.count, true);
		else
			batch->cycles += packet.count;
	}
	if (completes)
		add_target(batch, packet.address);
	scanner->at += packet.size;
	return true;
}

static void begin_next(struct batch *batch)
{
	size_t first = batch->time_count, kept = 0;

	while (first && batch->times[first - 1].token == batch->count)
		first--;
	for (; first < batch->time_count; kept++) {
		batch->times[kept] = batch->times[first++];
		batch->times[kept].token = 0;
	}
	batch->time_count = kept;
	batch->count = 0;
}

bool batch_read(struct batch *batch, struct scanner *scanner)
{
	begin_next(batch);
	batch->address = scanner->parser.history[0];
	while (batch->count < BATCH_MIN && read_tokens(batch, scanner))
		while (batch->absorbs && *scanner->at < HEADER_ATOMS && absorb(batch, scanner))
			continue;
	if (batch->joins)
		find_lines(batch, batch->tokens);
	return batch->count;
}

void batch_finish(struct batch *batch)
{
	if (batch->pending_count)
		batch->tokens[batch->count++] =
			(struct token){ token_of_atoms(batch->pending, batch->pending_count),
					NO_TARGET, NULL };
	batch->pending = batch->pending_count = 0;
}
