/* SPDX-License-Identifier: MIT */
/*
 * A path's effect on a stack is the list of its steps that may leave a function. It depends only on
 * the code, so it is worked out once and kept in the path's note.
 */
#ifndef ANALYSIS_STACKS_EFFECTS_H
#define ANALYSIS_STACKS_EFFECTS_H

#include "analysis/stacks/frame.h"

enum op_kind {
	OP_CALL,
	OP_RETURN,
	OP_JUMP,
	OP_BRIEF_CALL, /* the next op ends its frame: it is the return, or a stub's jump */
};

/* One step: its transition's number, its kind, and the path's instructions before it. */
typedef u32 effect_op;

#define OP_KIND_SHIFT PATH_LENGTH_BITS
#define OP_TRANSITION_SHIFT (OP_KIND_SHIFT + 2)
#define EFFECT_OPS 7
/* The only op of an unusual path, which must be followed block by block. Its transition is empty.
 */
#define UNUSUAL_PATH (OP_JUMP << OP_KIND_SHIFT)

struct effect {
	/* If there are more than fit, the first is their index in effects.long_ops. */
	effect_op ops[EFFECT_OPS];
	u32 size : 15; /* one more than the number of ops; zero until they are known */
	u32 exit : 17; /* the transition that ends the path, even if it needs no op */
};

/* A step from one address to another, in one cache line. */
struct transition {
	u64 resume; /* the end of the branch */
	struct entrance to;
	struct call_node *node; /* a hint for the target's node in a flat tree; or NULL */
	u8 step;
	bool counted, transient; /* as in the target's frame */
	bool named : 1;		 /* the target has a symbol */
	bool within : 1;	 /* neither end has a symbol, and no symbol lies between them */
	bool leaps : 1; /* an indirect jump that is an ordinary tail call only from a stub */
	/* A call or tail call that needs nothing but a new frame. Once set, it stays set. */
	bool enters : 1;
	u32 checked; /* stack_functions.unnamed_called plus one, when @enters was last found false
		      */
};

struct effects {
	struct transition *transitions;
	struct table numbers;
	VEC(effect_op) long_ops;
	u32 epoch; /* changes when all of these are forgotten */
};

struct effects *effects_new(void);
void effects_free(struct effects *effects);
/* Returns the effects of @paths, by number. There is then room to find at least @count more. */
struct effect *effects_of(struct effects *effects, const struct paths *paths, size_t count);
void effect_find(struct stacks *stacks, const struct paths *paths, u32 number);
/* Works out @enters again, because functions without symbols are found as they are called. */
void transition_check(struct stacks *stacks, const struct code *code,
		      struct transition *transition);

static inline enum op_kind op_kind(effect_op op)
{
	return op >> OP_KIND_SHIFT & 3;
}

#endif
