/* SPDX-License-Identifier: MIT */
/* Wraps a range of kernel code in an ELF file, so that it can be stored like any other image. */
#ifndef CAPTURE_IMAGES_KERNEL_ELF_H
#define CAPTURE_IMAGES_KERNEL_ELF_H

#include "target/kernel_symbols.h"

#define KERNEL_ELF_TEXT_OFFSET (4 * KIB)

struct kernel_text {
	u16 machine; /* EM_* */
	u64 start, end;
	const u8 *code;
};

/* The file is linked at the code's run-time address. Returns a memfd, or -1 with errno set. */
int kernel_elf_make(const struct kernel_text *text, const struct kernel_symbols *symbols);

#endif
