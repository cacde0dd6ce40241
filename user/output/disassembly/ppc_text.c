// SPDX-License-Identifier: MIT
#include "output/disassembly/ppc_text.h"

#include <stdio.h>

enum {
	BO_HINT_TAKEN = 1,
	BO_HINTED = 2,
	BO_IGNORES_CTR = 4,
	BO_IF_SET = 8,
	XO_BCLR = 16,
	XO_BCCTR = 528,
};

/* Returns "" for a direct branch, and NULL for a branch through TAR, which is left to LLVM. */
static const char *register_name(u32 word, const struct insn *insn)
{
	if (!insn->indirect)
		return "";
	return bits(word, 10, 1) == XO_BCLR ? "lr" : bits(word, 10, 1) == XO_BCCTR ? "ctr" : NULL;
}

bool ppc_branch_text(u32 word, const struct insn *insn, char *text, size_t size)
{
	static const char *const conditions[][4] = { { "ge", "le", "ne", "ns" },
						     { "lt", "gt", "eq", "so" } };
	unsigned int bo = bits(word, 25, 21), field = bits(word, 20, 18);
	const char *hint = bo & BO_HINT_TAKEN ? "+" : "-", *through = register_name(word, insn);
	int length;

	if (!insn->conditional || !(bo & BO_IGNORES_CTR) || !through)
		return false;
	length = snprintf(text, size, "b%s%s%s%s%s",
			  conditions[!!(bo & BO_IF_SET)][bits(word, 17, 16)], through,
			  insn->kind == INSN_CALL ? "l" : "",
			  !insn->indirect && word & BIT(1) ? "a" : "", bo & BO_HINTED ? hint : "");
	if (field)
		length += snprintf(text + length, size - length, " cr%u%s", field,
				   insn->indirect ? "" : ",");
	if (!insn->indirect)
		snprintf(text + length, size - length, " 0x%" PRIx64, insn->target);
	return true;
}
