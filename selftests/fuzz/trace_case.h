/* SPDX-License-Identifier: MIT */
/* An input of one source, read from memory. */
#ifndef FUZZ_TRACE_CASE_H
#define FUZZ_TRACE_CASE_H

#include "input/input.h"
#include "parts.h"

/* The trace follows. Each later part is an address, and the code that is there. */
struct trace_case {
	u8 view, protocol, profile, framing, trace_id, tid_field;
	u8 round_bytes; /* less one */
	u8 cache_kib;	/* less one */
	u32 regs[TRACE_REGISTER_COUNT];
};

struct trace_input {
	struct input input;
	struct source source;
	enum framing framing;
	struct part trace;
	unsigned int items_given;
};

/* The input, at its start. It needs no closing. */
struct input *trace_input_rewind(struct trace_input *trace, struct machine *machine);

#endif
