/* SPDX-License-Identifier: MIT */
/* LLVM's disassembler. The library is large, so it is loaded only when it is asked for. */
#ifndef OUTPUT_DISASSEMBLY_LLVM_H
#define OUTPUT_DISASSEMBLY_LLVM_H

#include "arch/arch.h"
#include "base/error.h"

/* NULL on failure. */
struct llvm *llvm_open(struct error *err);
/* Takes NULL too. */
void llvm_close(struct llvm *llvm);

/* Writes the instruction of @length bytes at @code in LLVM's own way. False if LLVM does not know
 * it. */
bool llvm_disassemble(struct llvm *llvm, enum isa isa, const u8 *code, size_t length, u64 address,
		      char *text, size_t size);

#endif
