// SPDX-License-Identifier: MIT
#include "arch/harness.h"

/* clang-format off */
enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15 };

/* The order of struct user_regs_struct. */
enum {
	AT_R15, AT_R14, AT_R13, AT_R12, AT_RBP, AT_RBX, AT_R11, AT_R10, AT_R9, AT_R8, AT_RAX,
	AT_RCX, AT_RDX, AT_RSI, AT_RDI, AT_ORIG_RAX, AT_RIP, AT_CS, AT_EFLAGS, AT_RSP
};

static const u8 register_positions[] = {
	AT_RAX, AT_RCX, AT_RDX, AT_RBX, AT_RSP, AT_RBP, AT_RSI, AT_RDI,
	AT_R8, AT_R9, AT_R10, AT_R11, AT_R12, AT_R13, AT_R14, AT_R15,
};

static const char *const quadwords[] = {
	"%rax", "%rcx", "%rdx", "%rbx", "%rsp", "%rbp", "%rsi", "%rdi",
	"%r8", "%r9", "%r10", "%r11", "%r12", "%r13", "%r14", "%r15",
};

static const char *const doublewords[] = {
	"%eax", "%ecx", "%edx", "%ebx", "%esp", "%ebp", "%esi", "%edi",
	"%r8d", "%r9d", "%r10d", "%r11d", "%r12d", "%r13d", "%r14d", "%r15d",
};

#define GENERAL(name, number, bytes, ...) \
	{ name, BANK_GENERAL, number, 1, .size = (bytes), __VA_ARGS__ }
#define LEGACY(number, word, byte) \
	GENERAL("r" word, number, 8), GENERAL("e" word, number, 4), \
	GENERAL(word, number, 2), GENERAL(byte, number, 1)

/* Sets a segment base with arch_prctl(), and traps if the kernel refuses the address. */
#define SEGMENT(name, code) \
	{ name, BANK_NONE, 0, 1, 8, .load = "mov (%rax), %rsi; mov $" code ", %edi; " \
	  "mov $158, %eax; syscall; mov %rax, %rcx; jrcxz 1f; ud2; 1:" }
/* llvm-exegesis accepts these register names but does not set the registers. */
#define IGNORED(name) { name, BANK_NONE, 0, 1, 8, .load = "" }

static const struct register_family families[] = {
	LEGACY(RAX, "ax", "al"), GENERAL("ah", RAX, 1, .offset = 1),
	LEGACY(RCX, "cx", "cl"), GENERAL("ch", RCX, 1, .offset = 1),
	LEGACY(RDX, "dx", "dl"), GENERAL("dh", RDX, 1, .offset = 1),
	LEGACY(RBX, "bx", "bl"), GENERAL("bh", RBX, 1, .offset = 1),
	LEGACY(RSP, "sp", "spl"),
	LEGACY(RBP, "bp", "bpl"),
	LEGACY(RSI, "si", "sil"),
	LEGACY(RDI, "di", "dil"),
	{ "r@", BANK_GENERAL, R8, 8, .size = 8 },
	{ "r@d", BANK_GENERAL, R8, 8, .size = 4 },
	{ "r@w", BANK_GENERAL, R8, 8, .size = 2 },
	{ "r@b", BANK_GENERAL, R8, 8, .size = 1 },
	{ "xmm@", BANK_VECTOR, 0, 16, 16, .load = "movdqu (%rax), %xmm@" },
	{ "ymm@", BANK_VECTOR, 0, 16, 32, .load = "vmovdqu (%rax), %ymm@" },
	{ "xmm@", BANK_VECTOR, 16, 16, 16, .load = "vmovdqu32 (%rax), %xmm@" },
	{ "ymm@", BANK_VECTOR, 16, 16, 32, .load = "vmovdqu32 (%rax), %ymm@" },
	{ "zmm@", BANK_VECTOR, 0, 32, 64, .load = "vmovdqu32 (%rax), %zmm@" },
	{ "k@", BANK_NONE, 0, 8, 8, .load = "kmovq (%rax), %k@" },
	{ "mm@", BANK_NONE, 0, 8, 8, .load = "movq (%rax), %mm@" },
	/* As in llvm-exegesis, each x87 value is pushed. */
	{ "st@", BANK_NONE, 0, 8, 10, .load = "fldt (%rax)" },
	{ "fp@", BANK_NONE, 0, 8, 10, .load = "fldt (%rax)" },
	SEGMENT("fs", "0x1002"), SEGMENT("fs_base", "0x1002"),
	SEGMENT("gs", "0x1001"), SEGMENT("gs_base", "0x1001"),
	IGNORED("mxcsr"), IGNORED("fpcw"), IGNORED("fpsw"), IGNORED("rip"), IGNORED("eip"), IGNORED("ip"),
	IGNORED("cs"), IGNORED("ds"), IGNORED("es"), IGNORED("ss"), IGNORED("ssp"),
	{ "eflags", BANK_NONE, 0, 1, 8, .load = "pushq (%rax); popfq" },
	{ "rflags", BANK_NONE, 0, 1, 8, .load = "pushq (%rax); popfq" },
	{ "df", BANK_NONE, 0, 1, 8, .load = "cld; testb $1, (%rax); jz 1f; std; 1:" },
	{ 0 }
};

static const struct placeholder placeholders[] = {
	{ "x", BANK_GENERAL, .names = quadwords },
	{ "w", BANK_GENERAL, .names = doublewords },
	{ "xmm", BANK_VECTOR, "%xmm@", .zero = "pxor %xmm@, %xmm@" },
	{ "ymm", BANK_VECTOR, "%ymm@", .zero = "vpxor %xmm@, %xmm@, %xmm@" },
	{ "zmm", BANK_VECTOR, "%zmm@", .zero = "vpxor %xmm@, %xmm@, %xmm@" },
	{ 0 }
};

/* The flags need no saving: MOV and LEA do not change them, and SYSCALL preserves them. */
static const char macros[] =
	".macro bench_trap; int3; .endm\n"
	".macro bench_system; syscall; .endm\n"
	".macro bench_reset; fninit; pushq $0; popfq; .endm\n"
	".macro bench_set r, value; movabs $\\value, \\r; .endm\n"
	".macro bench_call n, a, b, c, d\n"
	"	bench_set %rdi, \\a; bench_set %rsi, \\b; bench_set %rdx, \\c\n"
	"	bench_set %r10, \\d; bench_set %rax, \\n\n"
	"	syscall\n"
	".endm\n"
	".macro bench_save\n"
	"	movabs %rax, bench.saved; bench_set %rax, bench.saved\n"
	"	mov %rcx, 8(%rax); mov %rdx, 16(%rax); mov %rsi, 24(%rax)\n"
	"	mov %rdi, 32(%rax); mov %r10, 40(%rax); mov %r11, 48(%rax)\n"
	".endm\n"
	".macro bench_restore\n"
	"	bench_set %rax, bench.saved\n"
	"	mov 8(%rax), %rcx; mov 16(%rax), %rdx; mov 24(%rax), %rsi\n"
	"	mov 32(%rax), %rdi; mov 40(%rax), %r10; mov 48(%rax), %r11\n"
	"	mov (%rax), %rax\n"
	".endm\n"
	".macro bench_next\n"
	"	bench_set %rax, bench.cursor\n"
	"	mov (%rax), %rcx; lea 8(%rcx), %rdx; mov %rdx, (%rax)\n"
	"	jmp *(%rcx)\n"
	".endm\n"
	".macro bench_loop r, label; dec \\r; jnz \\label; .endm\n"
	/* Some cores fold the addition of a constant into renaming, so this adds a register. */
	".macro bench_add; add %rax, %rax; .endm\n";
/* clang-format on */

const struct harness harness_x86 = {
	.isa = ISA_X86_64,
	.assembler_option = "--64",
	.macros = macros,
	.families = families,
	.placeholders = placeholders,
	.set = { AT_RIP,
		 AT_RAX,
		 { AT_RDI, AT_RSI, AT_RDX, AT_R10, AT_R8, AT_R9 },
		 AT_RAX,
		 register_positions },
	.general_count = 16,
	.stack_pointer = RSP,
	.scratch_pointer = RDI,
	.pointer = RAX,
	/* Multiplication and division use RAX and RDX without naming them. */
	.pool = { 0xffff & ~(BIT(RAX) | BIT(RDX) | BIT(RSP)), 0xffff },
	.loop_register = R8,
	.add_latency = 1,
};
