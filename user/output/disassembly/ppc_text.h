/* SPDX-License-Identifier: MIT */
#ifndef OUTPUT_DISASSEMBLY_PPC_TEXT_H
#define OUTPUT_DISASSEMBLY_PPC_TEXT_H

#include "arch/arch.h"

/*
 * A branch on one bit of the condition register, by the name that people write: `bnelr cr7`,
 * where LLVM has `bclr 4, 4*cr7+eq`. False for any other instruction.
 */
bool ppc_branch_text(u32 word, const struct insn *insn, char *text, size_t size);

#endif
