/* SPDX-License-Identifier: MIT */
/* Makes a part of the running kernel into an ELF file, which is then an image like any other. */
#ifndef CAPTURE_IMAGES_KERNEL_ELF_H
#define CAPTURE_IMAGES_KERNEL_ELF_H

#include "target/kernel_symbols.h"

#define KERNEL_ELF_TEXT_OFFSET (4 * KIB)

struct kernel_text {
	u16 machine; /* EM_* */
	u64 start, end;
	const u8 *code;
};

/* It is linked where it runs. Returns the descriptor of a file with no name, or -1 with errno. */
int kernel_elf_make(const struct kernel_text *text, const struct kernel_symbols *symbols);

#endif
