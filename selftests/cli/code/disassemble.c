// SPDX-License-Identifier: MIT
/* Prints one instruction for each processor that we ask of LLVM. */
#include <err.h>
#include <stdio.h>

#include "output/disassembly/llvm.h"

int main(void)
{
	static const struct {
		enum isa isa;
		u32 length;
		u8 code[4];
	} cases[] = {
		{ ISA_A64, 4, { 0x41, 0x00, 0xe0, 0xb8 } },
		{ ISA_A64, 4, { 0xe0, 0xe3, 0x18, 0x25 } },
		{ ISA_A32, 4, { 0x11, 0xf2, 0x10, 0xe7 } },
		{ ISA_T32, 4, { 0x0f, 0xf0, 0x03, 0xc0 } },
		{ ISA_PPC64LE, 4, { 0xa6, 0x02, 0x08, 0x7c } },
		{ ISA_X86_64, 1, { 0xc3 } },
	};
	struct error error;
	struct llvm *llvm = llvm_open(&error);
	char text[64];

	if (!llvm)
		errx(1, "%s", error.text);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		if (!llvm_disassemble(llvm, cases[i].isa, cases[i].code, cases[i].length, 0, text,
				      sizeof(text)))
			errx(1, "LLVM does not know instruction %zu", i);
		puts(text);
	}
	llvm_close(llvm);
	return 0;
}
