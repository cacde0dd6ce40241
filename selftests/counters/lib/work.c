// SPDX-License-Identifier: MIT
#include "work.h"

#include <sys/mman.h>

/* Two instructions end each turn. */
#if defined(__aarch64__)
#define END_TURN "subs %0, %0, 1; b.ne 1b"
#elif defined(__powerpc64__)
#define END_TURN "addic. %0, %0, -1; bne 1b"
#else
#define END_TURN "dec %0; jnz 1b"
#endif
#define QUOTE(token) #token
#define TURN(length) "1: .rept " QUOTE(length) " - 2; nop; .endr; " END_TURN

/*
 * The linker marks each section's ends. A loop stays within a page, because QEMU's PowerPC does not
 * count the instructions before a jump to another.
 */
#define DEFINE_WORK(name)                                                                          \
	extern const char __start_##name[], __stop_##name[];                                       \
                                                                                                   \
	__attribute__((section(#name), aligned(2048))) void spin_##name(uint64_t turns)            \
	{                                                                                          \
		asm volatile(TURN(TURN_INSTRUCTIONS) : "+r"(turns) : : "cc");                      \
	}                                                                                          \
                                                                                                   \
	__attribute__((section(#name))) void fault_##name(char **page, uint64_t faults)            \
	{                                                                                          \
		*page = *page ?:                                                                   \
				mmap(0, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0); \
		for (; faults; faults--) {                                                         \
			*(volatile char *)*page = 1;                                               \
			madvise(*page, 1, MADV_DONTNEED);                                          \
		}                                                                                  \
	}                                                                                          \
                                                                                                   \
	bool is_in_##name(uint64_t address)                                                        \
	{                                                                                          \
		return address >= (uintptr_t)__start_##name && address < (uintptr_t)__stop_##name; \
	}

DEFINE_WORK(major)
DEFINE_WORK(minor)
