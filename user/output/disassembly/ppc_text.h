/* SPDX-License-Identifier: MIT */
/* Extended mnemonics for PowerPC's conditional branches. */
#ifndef OUTPUT_DISASSEMBLY_PPC_TEXT_H
#define OUTPUT_DISASSEMBLY_PPC_TEXT_H

#include "arch/arch.h"

/*
 * Formats a PowerPC branch on one bit of the condition register with its extended mnemonic: `bnelr
 * cr7`, where LLVM prints `bclr 4, 4*cr7+eq`. Returns false for any other instruction.
 */
bool ppc_branch_text(u32 word, const struct insn *insn, char *text, size_t size);

#endif
