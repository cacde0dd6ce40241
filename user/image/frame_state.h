/* SPDX-License-Identifier: MIT */
/* What is known of a thread while its stack is unwound, and DWARF's expressions over that. */
#ifndef IMAGE_FRAME_STATE_H
#define IMAGE_FRAME_STATE_H

#include "base/types.h"

#define FRAME_REGISTERS 32
#define DWARF_LINK_REGISTER 30
/* SVE's vector length, on which the size of a frame may depend. perf gives it the same number. */
#define DWARF_VG 46

struct frame_state {
	u64 pc;
	u64 registers[FRAME_REGISTERS]; /* by DWARF's numbers */
	u64 known;			/* BIT() of each that has a value */
	u64 vg;				/* or zero */
	unsigned int sp;		/* the stack pointer's number */
	const u8 *stack;		/* a copy of the memory at @stack_start */
	u64 stack_start, stack_size;
};

static inline bool frame_get_register(const struct frame_state *state, u64 number, u64 *value)
{
	if (number == DWARF_VG && state->vg) {
		*value = state->vg;
		return true;
	}
	if (number >= FRAME_REGISTERS || !(state->known & BIT(number)))
		return false;
	*value = state->registers[number];
	return true;
}

static inline void frame_set_register(struct frame_state *state, unsigned int number, u64 value)
{
	state->registers[number] = value;
	state->known |= BIT(number);
}

static inline bool frame_load(const struct frame_state *state, u64 address, u64 *value)
{
	u64 at = address - state->stack_start;

	if (at > state->stack_size || state->stack_size - at < sizeof(*value))
		return false;
	*value = load_le64(state->stack + at);
	return true;
}

#if HAVE_LIBDW
#include "image/libdw.h"

/* False if the expression is invalid, or needs what @state lacks. @cfa is the frame's address. */
bool frame_evaluate(const struct frame_state *state, const Dwarf_Op *ops, size_t count, u64 cfa,
		    u64 *result);
#endif

#endif
