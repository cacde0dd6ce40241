// SPDX-License-Identifier: MIT
#include "decode/flow/block.h"

#define INSN_SIZE_MAX 4
#define IT_LENGTH_MAX 4
#define EMPTY_CHECK_PERIOD 1024 /* instructions */

const struct mapping *code_mapping(const struct code *code, u64 address, u64 *end)
{
	const struct mapping *mapping = space_find(code->spaces[0], address, end);

	return mapping ? mapping : space_find(code->spaces[1], address, end);
}

u64 code_visible_start(const struct code *code, u64 address)
{
	if (!space_find_start(code->spaces[0], address, &address))
		space_find_start(code->spaces[1], address, &address);
	return address;
}

static const u8 *code_bytes(const struct code *code, u64 address, size_t *size)
{
	u64 end;
	const struct mapping *mapping = code_mapping(code, address, &end);
	const u8 *bytes = mapping ? mapping_code(mapping, address, size) : NULL;

	if (bytes)
		*size = min(*size, end - address);
	return bytes;
}

size_t code_read(const struct code *code, u64 address, u8 *to, size_t wanted)
{
	size_t have = 0, size;
	const u8 *bytes;

	while (have < wanted && (bytes = code_bytes(code, address + have, &size))) {
		size = min(size, wanted - have);
		memcpy(to + have, bytes, size);
		have += size;
	}
	return have;
}

bool code_insn(const struct code *code, u64 pc, struct insn *insn)
{
	u8 bytes[INSN_SIZE_MAX];
	size_t size = code_read(code, pc & ~THUMB, bytes, sizeof(bytes));

	return insn_decode(code_isa(code, pc), bytes, size, pc & ~THUMB, insn);
}

bool code_follows_call(const struct code *code, u64 address)
{
	struct insn insn;

	return code_insn(code, address - INSN_SIZE_MAX, &insn) && insn.kind == INSN_CALL;
}

static bool is_waypoint(const struct code *code, const struct insn *insn)
{
	return insn->waypoint && (insn->waypoint != WAYPOINT_WFX || code->wfx_waypoints);
}

static void end_block_with(struct block *block, const struct insn *insn)
{
	/* A T32 block may start inside an IT block, so an early branch may be conditional. */
	bool after_it = block->pc & THUMB && block->instructions <= IT_LENGTH_MAX;

	block->last_size = insn->size;
	block->kind = insn->kind;
	block->is_call = insn->kind == INSN_CALL;
	block->waypoint = is_waypoint(block->code, insn);
	block->branch = insn->waypoint == WAYPOINT_BRANCH;
	block->indirect = block->branch && insn->indirect;
	block->conditional = insn->conditional;
	block->must_be_taken = block->branch && !insn->conditional && !after_it;
	block->displacement = (insn->target | (insn->target_isa == ISA_T32)) - block->pc;
}

/* The unread bytes of the mapping that a block is being read from. */
struct code_window {
	const u8 *bytes;
	size_t size;
};

static bool read_insn(const struct block *block, struct code_window *window, struct insn *insn)
{
	if (window->size < INSN_SIZE_MAX) {
		window->bytes = code_bytes(block->code, block_end(block), &window->size);
		if (!window->bytes || window->size < INSN_SIZE_MAX) {
			window->size = 0;
			return code_insn(block->code, block->pc + block->size, insn);
		}
	}
	insn_decode(code_isa(block->code, block->pc), window->bytes, window->size, block_end(block),
		    insn);
	window->bytes += insn->size;
	window->size -= insn->size;
	return true;
}

/* Detects a block that has run into data or empty memory. In A64, a zero word is undefined. */
static bool is_runaway(const struct block *block, const struct code_window *window)
{
	if (likely((block->instructions + 1) % EMPTY_CHECK_PERIOD))
		return false;
	return block->size >= BLOCK_SIZE_MAX ||
	       (block->code->aarch64 && window->size >= INSN_SIZE_MAX && !load_le32(window->bytes));
}

/*
 * Go allocates a large frame, and compilers align one, through a temporary register. The stack
 * pointer is then loaded one or two instructions after an SP_BELOW, which may precede the block.
 * Such a load is not a stack switch.
 */
static bool only_makes_frame(const struct block *block)
{
	struct insn insn;

	for (u64 back = 1; block->code->aarch64 && back <= 2; back++)
		if (code_insn(block->code, block_end(block) - back * INSN_SIZE_MAX, &insn) &&
		    insn.sp_effect == SP_BELOW)
			return true;
	return false;
}

/*
 * Most A64 instructions only make a block longer, and can be passed without being decoded. This
 * stops before any that the caller has to check.
 */
static void skip_plain(struct block *block, struct code_window *window, u64 size, struct insn *last)
{
	size_t count = min(window->size / INSN_SIZE_MAX,
			   EMPTY_CHECK_PERIOD - 1 - block->instructions % EMPTY_CHECK_PERIOD);

	if (size)
		count = min(count, (size - block->size - 1) / INSN_SIZE_MAX);
	count = a64_count_plain(window->bytes, count);
	if (!count)
		return;
	window->bytes += count * INSN_SIZE_MAX;
	window->size -= count * INSN_SIZE_MAX;
	block->size += count * INSN_SIZE_MAX;
	block->instructions += count;
	*last = (struct insn){ .size = INSN_SIZE_MAX, .target_isa = ISA_A64 };
}

void block_read(struct block *block, u64 size)
{
	struct insn insn, last = { 0 };
	struct code_window window = { 0 };
	unsigned int it_left = 0;

	window.bytes = code_bytes(block->code, block_start(block), &window.size);
	if (!window.bytes)
		window.size = 0;
	while (size ? block->size < size : !is_waypoint(block->code, &last)) {
		if (window.bytes && code_isa(block->code, block->pc) == ISA_A64 && !last.waypoint)
			skip_plain(block, &window, size, &last);
		if (is_runaway(block, &window) || !read_insn(block, &window, &insn)) {
			block->incomplete = true;
			break;
		}
		if (is_waypoint(block->code, &last)) {
			end_block_with(block, &last);
			block->crosses_waypoint = true;
			block->crosses_unconditional |= block->must_be_taken;
		}
		if (insn.sp_effect == SP_RESTORE ||
		    (insn.sp_effect == SP_LOAD && !only_makes_frame(block)))
			block->sp_effect = insn.sp_effect;
		insn_apply_it(&insn, &it_left);
		last = insn;
		block->size += insn.size;
		block->instructions++;
	}
	end_block_with(block, &last);
}
