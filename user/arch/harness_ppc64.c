// SPDX-License-Identifier: MIT
#include "arch/harness.h"

#define AT_NIP 32 /* in struct pt_regs, after the general registers */

/* clang-format off */
/* LLVM calls the general registers X and their low halves R. The assembler has only R. */
static const struct register_family families[] = {
	{ "r@", BANK_GENERAL, 0, 32, .size = 8 },
	{ "x@", BANK_GENERAL, 0, 32, .size = 8 },
	{ "sp", BANK_GENERAL, 1, 1, .size = 8 },
	{ "f@", BANK_VECTOR, 0, 32, 8, .load = "lfd @, 0(3)" },
	{ "v@", BANK_VECTOR, 0, 32, 16, .load = "lvx @, 0, 3" },
	{ "vf@", BANK_VECTOR, 0, 32, 8, .load = "lxsdx 32 + @, 0, 3" },
	{ "vs@", BANK_VECTOR, 0, 32, 16, .load = "lxvd2x @, 0, 3; xxswapd @, @" },
	{ "vsl@", BANK_VECTOR, 0, 32, 16, .load = "lxvd2x @, 0, 3; xxswapd @, @" },
	{ "vs@", BANK_NONE, 32, 32, 16, .load = "lvx @ - 32, 0, 3" },
	{ "vsx@", BANK_NONE, 32, 32, 16, .load = "lvx @ - 32, 0, 3" },
	{ "cr@", BANK_NONE, 0, 8, 1,
	  .load = "lbz 3, 0(3); slwi 3, 3, 28 - 4 * @; mtocrf 128 >> @, 3" },
	{ "ctr", BANK_NONE, 0, 1, 8, .load = "ld 3, 0(3); mtctr 3" },
	{ "ctr8", BANK_NONE, 0, 1, 8, .load = "ld 3, 0(3); mtctr 3" },
	{ "lr", BANK_NONE, 0, 1, 8, .load = "ld 3, 0(3); mtlr 3" },
	{ "lr8", BANK_NONE, 0, 1, 8, .load = "ld 3, 0(3); mtlr 3" },
	{ "xer", BANK_NONE, 0, 1, 8, .load = "ld 3, 0(3); mtxer 3" },
	{ "carry", BANK_NONE, 0, 1, 8, .load = "ld 3, 0(3); addic 3, 3, -1" },
	{ 0 }
};

/* F and V are separate register files, but allocating them from one bank does no harm. */
static const struct placeholder placeholders[] = {
	{ "x", BANK_GENERAL, .pattern = "%r@" },
	{ "w", BANK_GENERAL, .pattern = "%r@" },
	{ "f", BANK_VECTOR, "%f@", .zero = "xxlxor @, @, @" },
	{ "vs", BANK_VECTOR, "%vs@", .zero = "xxlxor @, @, @" },
	{ "v", BANK_VECTOR, "%v@", .zero = "vxor @, @, @" },
	{ 0 }
};

/* SPR 815 is TAR, which is free to hold a register for a moment. */
static const char macros[] =
	".abiversion 2\n"
	".macro bench_trap; trap; .endm\n"
	".macro bench_system; sc; .endm\n"
	".macro bench_reset; li 0, 0; mtcr 0; mtxer 0; .endm\n"
	".macro bench_set r, value\n"
	"	lis \\r, (\\value)@highest; ori \\r, \\r, (\\value)@higher; sldi \\r, \\r, 32\n"
	"	oris \\r, \\r, (\\value)@high; ori \\r, \\r, (\\value)@l\n"
	".endm\n"
	".macro bench_call n, a, b, c, d\n"
	"	bench_set 3, \\a; bench_set 4, \\b; bench_set 5, \\c; bench_set 6, \\d\n"
	"	li 0, \\n; sc\n"
	".endm\n"
	".macro bench_volatile op\n"
	"	.irp n, 0,4,5,6,7,8,9,10,11,12\n"
	"	\\op \\n, 8 * \\n\\()(3)\n"
	"	.endr\n"
	".endm\n"
	".macro bench_save\n"
	"	mtspr 815, 3; bench_set 3, bench.saved\n"
	"	bench_volatile std\n"
	"	mfcr 4; std 4, 104(3); mfctr 4; std 4, 112(3); mfxer 4; std 4, 120(3)\n"
	".endm\n"
	".macro bench_restore\n"
	"	bench_set 3, bench.saved\n"
	"	ld 4, 104(3); mtcr 4; ld 4, 112(3); mtctr 4; ld 4, 120(3); mtxer 4\n"
	"	bench_volatile ld\n"
	"	mfspr 3, 815\n"
	".endm\n"
	".macro bench_next\n"
	"	bench_set 3, bench.cursor\n"
	"	ld 4, 0(3); ld 5, 0(4); addi 4, 4, 8; std 4, 0(3)\n"
	"	mtctr 5; bctr\n"
	".endm\n"
	/* A conditional branch reaches only 32 KiB. */
	".macro bench_loop r, label\n"
	"	addi \\r, \\r, -1; cmpdi 7, \\r, 0; beq 7, . + 8; b \\label\n"
	".endm\n"
	".macro bench_add; add 3, 3, 3; .endm\n";
/* clang-format on */

const struct harness harness_ppc64 = {
	.isa = ISA_PPC64LE,
	.assembler_option = "-many",
	.macros = macros,
	.families = families,
	.placeholders = placeholders,
	.set = { AT_NIP, 0, { 3, 4, 5, 6, 7, 8 }, 3, NULL },
	.general_count = 32,
	.stack_pointer = 1,
	.scratch_pointer = 3,
	.pointer = 3,
	/* Leave out R0, which reads as zero in an address, and R1, the stack pointer. */
	.pool = { UINT32_MAX << 2, UINT32_MAX },
	.loop_register = 14,
	.add_latency = 2,
	.bare_numbers = true,
};
