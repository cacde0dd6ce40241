// SPDX-License-Identifier: MIT
#include "output/insn_text.h"

#include <stdio.h>

#define MNEMONIC_WIDTH 7

struct llvm *insn_text_open(notice_fn *notice)
{
	struct error err;
	struct llvm *llvm = llvm_open(&err);

	if (!llvm)
		notify(notice, "showing instructions as words; %s", err.text);
	return llvm;
}

const char *insn_kind_name(enum insn_kind kind)
{
	static const char *const names[] = {
		[INSN_NONE] = "none",	    [INSN_JUMP] = "jump",
		[INSN_CALL] = "call",	    [INSN_RETURN] = "return",
		[INSN_SYSCALL] = "syscall", [INSN_EXCEPTION_RETURN] = "exception-return",
	};

	return names[kind];
}

static void word_text(enum isa isa, const u8 *code, const struct insn *insn, char *text)
{
	u32 word = insn->size == 2 ? load_le16(code) : load_le32(code);
	int length;

	if (isa == ISA_T32 && insn->size == 4)
		word = word << 16 | word >> 16;
	length = sprintf(text, "%-*s 0x%0*x", MNEMONIC_WIDTH, ".inst", 2 * insn->size, word);
	if (insn->kind == INSN_NONE)
		return;
	length += sprintf(text + length, " // %s%s", insn->conditional ? "conditional " : "",
			  insn_kind_name(insn->kind));
	if (insn->waypoint == WAYPOINT_BRANCH && !insn->indirect)
		sprintf(text + length, " to 0x%" PRIx64, insn->target);
}

/* LLVM writes a tab, the mnemonic, a tab and the operands, and sometimes a comment. */
static void tidy(char *raw, char *text)
{
	char *mnemonic = raw + strspn(raw, " \t"), *operands;
	size_t length = strcspn(mnemonic, " \t");

	mnemonic[strcspn(mnemonic, "\n")] = '\0';
	operands = mnemonic + length + strspn(mnemonic + length, " \t");
	for (char *tab = operands; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	snprintf(text, INSN_TEXT_MAX, "%-*.*s%s%s", *operands ? MNEMONIC_WIDTH : 0, (int)length,
		 mnemonic, *operands ? " " : "", operands);
}

/* LLVM gives the distance to an address, as the last operand. */
static void replace_distance(char *text, u64 address)
{
	char *operand = strrchr(text, '#');

	if (operand)
		snprintf(operand, text + INSN_TEXT_MAX - operand, "0x%" PRIx64, address);
}

void insn_text(struct llvm *llvm, enum isa isa, const u8 *code, u64 address,
	       const struct insn *insn, char text[INSN_TEXT_MAX])
{
	char raw[INSN_TEXT_MAX - MNEMONIC_WIDTH];
	u64 data;

	if (!llvm || !llvm_disassemble(llvm, isa, code, address, raw, sizeof(raw))) {
		word_text(isa, code, insn, text);
		return;
	}
	tidy(raw, text);
	if (insn->waypoint == WAYPOINT_BRANCH && !insn->indirect)
		replace_distance(text, insn->target);
	else if (insn_data_address(isa, code, address, &data))
		replace_distance(text, data);
}

void data_text(const u8 *bytes, size_t size, char text[INSN_TEXT_MAX])
{
	if (size == 4)
		sprintf(text, "%-*s 0x%08x", MNEMONIC_WIDTH, ".word", load_le32(bytes));
	else if (size == 2)
		sprintf(text, "%-*s 0x%04x", MNEMONIC_WIDTH, ".short", load_le16(bytes));
	else
		sprintf(text, "%-*s 0x%02x", MNEMONIC_WIDTH, ".byte", *bytes);
}
