// SPDX-License-Identifier: MIT
#include "analysis/stacks/kprobes.h"

#define INSN_SIZE 4

static bool holds(const struct move *move, u64 address, u32 instruction)
{
	u8 bytes[INSN_SIZE];

	return address_is_kernel(address) &&
	       code_read(move->code, address, bytes, sizeof(bytes)) == sizeof(bytes) &&
	       load_le32(bytes) == instruction;
}

/* The displaced branch is not in the capture, so only its target tells what it was. */
static void follow_simulated_branch(const struct move *move)
{
	const frames_t *frames = &move->thread->frames;
	size_t base = frames_chain_base(frames, frames->count);
	struct place *place = move_place(move);

	if (base && frames->at[base - 1].resume == move->address) {
		frames_unwind(move, base);
	} else if (!place_is_inside(place)) {
		move_top(move)->resume += INSN_SIZE;
		frames_push(move, place, ENTRY_CALL);
	} else if (place->function == move_top(move)->function) {
		return;
	} else if (base) {
		frames_set_kernel_aside(move);
		frames_resume(move);
	} else {
		frames_find_caller(move);
	}
}

bool kprobe_resume(const struct move *move)
{
	const frames_t *frames = &move->thread->frames;
	u64 trapped = move_top(move)->resume;

	if (frames->count > 1 && holds(move, trapped, A64_KPROBE_SLOT_BREAKPOINT)) {
		frames_unwind(move, frames->count - 1);
		return move->address == move_top(move)->resume + INSN_SIZE;
	}
	if (!holds(move, trapped, A64_KPROBE_BREAKPOINT) || move->address - trapped <= INSN_SIZE)
		return false;
	if (holds(move, move->address + INSN_SIZE, A64_KPROBE_SLOT_BREAKPOINT))
		frames_push(move, move_place(move), ENTRY_CALL);
	else
		follow_simulated_branch(move);
	return true;
}
