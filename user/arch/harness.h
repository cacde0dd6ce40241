/* SPDX-License-Identifier: MIT */
/* What `tracetool bench` needs to know about an architecture in order to run a snippet. */
#ifndef ARCH_HARNESS_H
#define ARCH_HARNESS_H

#include "arch/arch.h"

#define BANK_SIZE 32
#define REGISTER_SIZE_MAX 256 /* an SVE vector */

/* Registers that overlap, such as w0 and x0, have the same bank and number. */
enum bank {
	BANK_GENERAL,
	BANK_VECTOR,
	BANK_COUNT,
	BANK_NONE = BANK_COUNT, /* never allocated to a placeholder or a loop counter */
};

/* In the patterns here, '@' stands for a register's number. */
struct register_family {
	const char *pattern; /* in lower case; the assembler's name or LLVM's */
	enum bank bank;
	u8 first, count;
	u16 size;
	/* Assembly that loads the register through the pointer register. NULL if general. */
	const char *load;
	u8 offset;     /* bytes from the bottom of the general register that it is part of */
	bool scalable; /* an SVE register, which a system call clobbers: see bench_save */
};

struct machine_register {
	const struct register_family *family;
	u8 number;
};

/* Describes the register name that replaces `{name}` in a snippet. */
struct placeholder {
	const char *name;
	enum bank bank;
	const char *pattern;	  /* NULL if @names is used instead */
	const char *const *names; /* indexed by register number */
	const char *zero;	  /* clears a vector register */
};

/* Positions in the kernel's NT_PRSTATUS register set, in words. */
struct register_set {
	u8 pc, call, arguments[6], result;
	const u8 *general; /* indexed by register number; NULL if register N is word N */
};

/*
 * @macros defines these for the assembler. None uses the stack, so a snippet may corrupt it.
 *
 *	bench_trap		stops the child
 *	bench_system		the system call instruction
 *	bench_reset		resets the flags and other state that bench_set does not cover
 *	bench_set R, VALUE	sets register R, and changes nothing else
 *	bench_call N, A, B, C, D	makes a system call
 *	bench_save		saves the registers that bench_call and bench_next use
 *	bench_restore		restores them from bench.saved. Both include SVE registers if
 *				bench.scalable is set
 *	bench_next		jumps to the address at *bench.cursor, and advances the cursor
 *	bench_loop R, LABEL	counts R down, and branches unless it is zero
 *	bench_add		an addition that depends on the one before
 */
struct harness {
	enum isa isa;
	const char *assembler_option; /* makes the assembler accept every instruction */
	const char *macros;
	const struct register_family *families; /* ends with an entry that has no pattern */
	/* Ends with an entry that has no name. The first is a full-width general register. */
	const struct placeholder *placeholders;
	struct register_set set;
	u8 general_count;
	u8 stack_pointer, scratch_pointer, pointer;
	u32 pool[BANK_COUNT]; /* masks of the registers that may be allocated */
	u8 loop_register;     /* the preferred loop counter */
	u8 add_latency;	      /* in cycles */
	bool bare_numbers;    /* the assembler takes "3" for a register */
};

extern const struct harness harness_a64, harness_ppc64, harness_x86;

/* Returns NULL if snippets cannot run on this architecture. */
const struct harness *harness_of_host(void);
/* Looks up a register by name, ignoring case. */
bool harness_find_register(const struct harness *harness, const char *name, size_t length,
			   struct machine_register *found);

#endif
