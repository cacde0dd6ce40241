// SPDX-License-Identifier: MIT
#include "arch/harness.h"

/* The stack pointer follows X30, here and in struct user_pt_regs. */
enum {
	FP = 29,
	LR,
	SP,
	AT_PC
};

/* clang-format off */
static const char *const doublewords[] = {
	"x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13",
	"x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26",
	"x27", "x28", "x29", "x30", "sp",
};

static const struct register_family families[] = {
	{ "x@", BANK_GENERAL, 0, 31, .size = 8 },
	{ "w@", BANK_GENERAL, 0, 31, .size = 4 },
	{ "fp", BANK_GENERAL, FP, 1, .size = 8 },
	{ "lr", BANK_GENERAL, LR, 1, .size = 8 },
	{ "sp", BANK_GENERAL, SP, 1, .size = 8 },
	{ "b@", BANK_VECTOR, 0, 32, 1, .load = "ldr b@, [x0]" },
	{ "h@", BANK_VECTOR, 0, 32, 2, .load = "ldr h@, [x0]" },
	{ "s@", BANK_VECTOR, 0, 32, 4, .load = "ldr s@, [x0]" },
	{ "d@", BANK_VECTOR, 0, 32, 8, .load = "ldr d@, [x0]" },
	{ "q@", BANK_VECTOR, 0, 32, 16, .load = "ldr q@, [x0]" },
	{ "v@", BANK_VECTOR, 0, 32, 16, .load = "ldr q@, [x0]" },
	{ "z@", BANK_VECTOR, 0, 32, 256, "ldr z@, [x0]", .scalable = true },
	{ "p@", BANK_NONE, 0, 16, 32, "ldr p@, [x0]", .scalable = true },
	{ "nzcv", BANK_NONE, 0, 1, 8, .load = "ldr x0, [x0]; msr nzcv, x0" },
	{ "fpcr", BANK_NONE, 0, 1, 8, .load = "ldr x0, [x0]; msr fpcr, x0" },
	{ "fpsr", BANK_NONE, 0, 1, 8, .load = "ldr x0, [x0]; msr fpsr, x0" },
	{ 0 }
};

#define VECTOR(name) { name, BANK_VECTOR, name "@", .zero = "movi v@.2d, #0" }

static const struct placeholder placeholders[] = {
	{ "x", BANK_GENERAL, .names = doublewords },
	{ "w", BANK_GENERAL, .pattern = "w@" },
	VECTOR("b"), VECTOR("h"), VECTOR("s"), VECTOR("d"), VECTOR("q"), VECTOR("v"), VECTOR("z"),
	{ 0 }
};

/* The child has no C library, so TPIDR_EL0 is free to hold a register for a moment. */
static const char macros[] =
	".macro bench_trap; brk #0; .endm\n"
	".macro bench_system; svc #0; .endm\n"
	".macro bench_reset; msr nzcv, xzr; .endm\n"
	".macro bench_set r, value\n"
	".ifc \\r, sp\n"
	"	msr tpidr_el0, x0; bench_set x0, \\value; mov sp, x0; mrs x0, tpidr_el0\n"
	".else\n"
	"	movz \\r, #:abs_g3:\\value; movk \\r, #:abs_g2_nc:\\value\n"
	"	movk \\r, #:abs_g1_nc:\\value; movk \\r, #:abs_g0_nc:\\value\n"
	".endif\n"
	".endm\n"
	".macro bench_call n, a, b, c, d\n"
	"	bench_set x0, \\a; bench_set x1, \\b; bench_set x2, \\c; bench_set x3, \\d\n"
	"	mov x8, #\\n; svc #0\n"
	".endm\n"
	/* A system call discards the predicates, and all but 128 bits of each vector. */
	".macro bench_scalable op\n"
	".if bench.scalable\n"
	"	add x1, x0, #64\n"
	"	.irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
	"	\\op p\\n, [x1, #\\n, mul vl]\n"
	"	.endr\n"
	"	.irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,"
			"16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
	"	\\op z\\n, [x1, #2 + \\n, mul vl]\n"
	"	.endr\n"
	".endif\n"
	".endm\n"
	".macro bench_save\n"
	"	msr tpidr_el0, x0; bench_set x0, bench.saved\n"
	"	stp x1, x2, [x0]; stp x3, x8, [x0, #16]\n"
	"	bench_scalable str\n"
	".endm\n"
	".macro bench_restore\n"
	"	bench_set x0, bench.saved\n"
	"	bench_scalable ldr\n"
	"	ldp x1, x2, [x0]; ldp x3, x8, [x0, #16]; mrs x0, tpidr_el0\n"
	".endm\n"
	".macro bench_next\n"
	"	bench_set x0, bench.cursor\n"
	"	ldr x1, [x0]; ldr x2, [x1], #8; str x1, [x0]\n"
	"	br x2\n"
	".endm\n"
	".macro bench_loop r, label; sub \\r, \\r, #1; cbnz \\r, \\label; .endm\n"
	".macro bench_add; add x0, x0, x0; .endm\n";
/* clang-format on */

const struct harness harness_a64 = {
	.isa = ISA_A64,
	.assembler_option = "-march=all",
	.macros = macros,
	.families = families,
	.placeholders = placeholders,
	.set = { AT_PC, 8, { 0, 1, 2, 3, 4, 5 }, 0, NULL },
	.general_count = 32,
	.stack_pointer = SP,
	.scratch_pointer = 0,
	.pointer = 0,
	.pool = { BIT(FP) - 1, UINT32_MAX },
	.loop_register = 19,
	.add_latency = 1,
};
