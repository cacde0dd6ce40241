// SPDX-License-Identifier: MIT
/* libdw parses the expressions, and leaves their evaluation to its caller. */
#include "image/frame_state.h"

#if HAVE_LIBDW
#define OPERANDS_MAX 16

struct operands {
	u64 at[OPERANDS_MAX];
	size_t count;
};

static bool push(struct operands *operands, u64 value)
{
	if (operands->count == OPERANDS_MAX)
		return false;
	operands->at[operands->count++] = value;
	return true;
}

static bool push_register(struct operands *operands, const struct frame_state *state, u64 number,
			  u64 offset)
{
	u64 value;

	return frame_get_register(state, number, &value) && push(operands, value + offset);
}

/* Those that compilers, linkers and hand-written code use in unwind tables. */
static bool combine(u8 atom, u64 *left, u64 right)
{
	switch (atom) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_shl:
		*left = right < 64 ? *left << right : 0;
		return true;
	case DW_OP_ge:
		*left = (s64)*left >= (s64)right;
		return true;
	default:
		return false;
	}
}

static bool apply(struct operands *operands, const struct frame_state *state, const Dwarf_Op *op)
{
	u64 *top = operands->count ? &operands->at[operands->count - 1] : NULL;

	if (!top)
		return false;
	switch (op->atom) {
	case DW_OP_stack_value:
		return true;
	case DW_OP_deref:
		return frame_load(state, *top, top);
	case DW_OP_plus_uconst:
		*top += op->number;
		return true;
	case DW_OP_drop:
		operands->count--;
		return true;
	default:
		return --operands->count && combine(op->atom, top - 1, *top);
	}
}

static bool run(struct operands *operands, const struct frame_state *state, const Dwarf_Op *op,
		u64 cfa)
{
	switch (op->atom) {
	case DW_OP_call_frame_cfa:
		return push(operands, cfa);
	case DW_OP_lit0 ... DW_OP_lit31:
		return push(operands, op->atom - DW_OP_lit0);
	case DW_OP_const1u ... DW_OP_consts:
		return push(operands, op->number);
	case DW_OP_breg0 ... DW_OP_breg31:
		return push_register(operands, state, op->atom - DW_OP_breg0, op->number);
	case DW_OP_bregx:
		return push_register(operands, state, op->number, op->number2);
	case DW_OP_regx:
		return push_register(operands, state, op->number, 0);
	default:
		return apply(operands, state, op);
	}
}

bool frame_evaluate(const struct frame_state *state, const Dwarf_Op *ops, size_t count, u64 cfa,
		    u64 *result)
{
	struct operands operands = { 0 };

	for (size_t i = 0; i < count; i++)
		if (!run(&operands, state, &ops[i], cfa))
			return false;
	if (operands.count)
		*result = operands.at[operands.count - 1];
	return operands.count;
}
#endif
