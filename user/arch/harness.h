/* SPDX-License-Identifier: MIT */
/* What the snippet runner needs to know of an architecture. */
#ifndef ARCH_HARNESS_H
#define ARCH_HARNESS_H

#include "arch/arch.h"

#define BANK_SIZE 32
#define REGISTER_SIZE_MAX 256 /* an SVE vector */

/* Registers that overlap are in one bank, with one number. */
enum bank {
	BANK_GENERAL,
	BANK_VECTOR,
	BANK_COUNT,
	BANK_NONE = BANK_COUNT, /* the runner never chooses one of these */
};

/* In the patterns here, '@' stands for a register's number. */
struct register_family {
	const char *pattern; /* in lower case; the assembler's name or LLVM's */
	enum bank bank;
	u8 first, count;
	u16 size;
	/* Loads it from the address in the pointer register. General ones need none. */
	const char *load;
	u8 offset;     /* bytes from the bottom of the general register that it is part of */
	bool scalable; /* a system call would lose it: see bench_save */
};

struct machine_register {
	const struct register_family *family;
	u8 number;
};

/* What `{name}` becomes. */
struct placeholder {
	const char *name;
	enum bank bank;
	const char *pattern;	  /* or, if it is NULL: */
	const char *const *names; /* by number */
	const char *zero;	  /* clears a vector register */
};

/* Places in the kernel's NT_PRSTATUS, in words. */
struct register_set {
	u8 pc, call, arguments[6], result;
	const u8 *general; /* by number; NULL if they are in order from the start */
};

/*
 * @macros defines these for the assembler. None uses the stack, so a snippet may wreck it.
 *
 *	bench_trap		stops the child
 *	bench_system		the system call instruction
 *	bench_reset		undoes what a snippet can leave that setting registers does not
 *	bench_set R, VALUE	changes nothing else
 *	bench_call N, A, B, C, D	makes a system call
 *	bench_save		puts at bench.saved all that bench_call and bench_next change; and
 *	bench_restore		takes it back. With bench.scalable set, scalable registers too
 *	bench_next		jumps to the address at *bench.cursor, and advances the cursor
 *	bench_loop R, LABEL	counts R down, and branches unless it is zero
 *	bench_add		an addition that depends on the one before
 */
struct harness {
	enum isa isa;
	const char *assembler_option; /* accepts every instruction */
	const char *macros;
	const struct register_family *families; /* up to one with no pattern */
	const struct placeholder *placeholders; /* likewise; the first is a whole general one */
	struct register_set set;
	u8 general_count;
	u8 stack_pointer, scratch_pointer, pointer;
	u32 pool[BANK_COUNT]; /* masks of the registers that the runner may choose */
	u8 loop_register;     /* the first choice */
	u8 add_latency;	      /* in cycles */
	bool bare_numbers;    /* the assembler takes "3" for a register */
};

extern const struct harness harness_a64, harness_ppc64, harness_x86;

/* NULL where there is none. */
const struct harness *harness_of_host(void);
/* Any letter case. */
bool harness_find_register(const struct harness *harness, const char *name, size_t length,
			   struct machine_register *found);

#endif
