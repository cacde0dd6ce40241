/* SPDX-License-Identifier: MIT */
/* LLVM's disassembler. The library is large, so it is loaded only when it is asked for. */
#ifndef OUTPUT_DISASSEMBLY_LLVM_H
#define OUTPUT_DISASSEMBLY_LLVM_H

#include "arch/arch.h"
#include "base/error.h"

/* NULL on failure. */
struct llvm *llvm_open(struct error *err);
/* @llvm may be NULL. */
void llvm_close(struct llvm *llvm);

/* Writes LLVM's text for the @length bytes at @code. False if LLVM cannot decode them. */
bool llvm_disassemble(struct llvm *llvm, enum isa isa, const u8 *code, size_t length, u64 address,
		      char *text, size_t size);

#endif
