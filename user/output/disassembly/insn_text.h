/* SPDX-License-Identifier: MIT */
/* Formats instructions and data for listings. */
#ifndef OUTPUT_DISASSEMBLY_INSN_TEXT_H
#define OUTPUT_DISASSEMBLY_INSN_TEXT_H

#include "output/disassembly/llvm.h"

#define INSN_TEXT_MAX 160

/* Loads the disassembler, for llvm_close(). On failure, tells @notice and returns NULL. */
struct llvm *insn_text_open(notice_fn *notice);

/*
 * Writes the mnemonic and operands, with targets as addresses. If @llvm is NULL or does not know
 * the instruction, writes its encoding, kind and target. A direct branch's target comes last.
 */
void insn_text(struct llvm *llvm, enum isa isa, const u8 *code, u64 address,
	       const struct insn *insn, char text[INSN_TEXT_MAX]);
/* Formats one, two or four bytes of data. */
void data_text(const u8 *bytes, size_t size, char text[INSN_TEXT_MAX]);

/* Returns the name that JSON output uses. Scripts depend on these names. */
const char *insn_kind_name(enum insn_kind kind);

#endif
