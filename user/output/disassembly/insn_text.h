/* SPDX-License-Identifier: MIT */
/* Instructions as people read them. */
#ifndef OUTPUT_DISASSEMBLY_INSN_TEXT_H
#define OUTPUT_DISASSEMBLY_INSN_TEXT_H

#include "output/disassembly/llvm.h"

#define INSN_TEXT_MAX 160

/* Loads the disassembler, or tells @notice why not and returns NULL. Ends with llvm_close(). */
struct llvm *insn_text_open(notice_fn *notice);

/*
 * The mnemonic and operands, with targets as addresses. If @llvm is NULL, or does not know the
 * instruction: its word, kind and target. A direct branch's target always comes last.
 */
void insn_text(struct llvm *llvm, enum isa isa, const u8 *code, u64 address,
	       const struct insn *insn, char text[INSN_TEXT_MAX]);
/* One, two or four bytes that are no instruction. */
void data_text(const u8 *bytes, size_t size, char text[INSN_TEXT_MAX]);

/* As scripts see it. */
const char *insn_kind_name(enum insn_kind kind);

#endif
