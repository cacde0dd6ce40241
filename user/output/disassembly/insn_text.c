// SPDX-License-Identifier: MIT
#include "output/disassembly/insn_text.h"

#include <stdio.h>

#include "output/disassembly/ppc_text.h"

#define MNEMONIC_WIDTH 7
#define BLANKS " \t\n"
/* The length in bytes of the longest valid x86 instruction. */
#define ENCODING_SHOWN_MAX 15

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

/* Returns the length of the text. */
static int encoding_text(enum isa isa, const u8 *code, unsigned int size, char *text)
{
	unsigned int unit = isa == ISA_X86_64 ? 1 : min(size, 4);
	int length = sprintf(text, "%-*s", MNEMONIC_WIDTH, unit == 1 ? ".byte" : ".inst");

	for (const u8 *at = code; at < code + min(size, ENCODING_SHOWN_MAX); at += unit) {
		u32 value = unit == 1 ? *at : unit == 2 ? load_le16(at) : insn_word(isa, at);

		if (isa == ISA_T32 && unit == 4)
			value = value << 16 | value >> 16;
		length +=
			sprintf(text + length, "%s 0x%0*x", at == code ? "" : ",", 2 * unit, value);
	}
	return length;
}

static void word_text(enum isa isa, const u8 *code, const struct insn *insn, char *text)
{
	int length = encoding_text(isa, code, insn->size, text);

	if (insn->kind == INSN_NONE)
		return;
	length += sprintf(text + length, " // %s%s", insn->conditional ? "conditional " : "",
			  insn_kind_name(insn->kind));
	if (insn->waypoint == WAYPOINT_BRANCH && !insn->indirect)
		sprintf(text + length, " to 0x%" PRIx64, insn->target);
}

/* LLVM writes a tab before the mnemonic, the operands and each prefix, and sometimes a comment. */
static void tidy(char *raw, char *text)
{
	char *rest, *mnemonic = strtok_r(raw, BLANKS, &rest), *word = strtok_r(NULL, BLANKS, &rest);
	int length = sprintf(text, "%-*s", word ? MNEMONIC_WIDTH : 0, mnemonic ?: "");

	for (; word; word = strtok_r(NULL, BLANKS, &rest))
		length += sprintf(text + length, " %s", word);
}

/* LLVM prints a relative offset as the last operand. Replace it with the address. */
static void replace_distance(enum isa isa, char *text, u64 address)
{
	char *operand = strrchr(text, isa_is_arm(isa) ? '#' : ' ');

	if (operand)
		snprintf(operand, text + INSN_TEXT_MAX - operand, "%s0x%" PRIx64,
			 isa_is_arm(isa) ? "" : " ", address);
}

static void append_address(char *text, u64 address)
{
	size_t length = strlen(text);

	snprintf(text + length, INSN_TEXT_MAX - length, " # 0x%" PRIx64, address);
}

void insn_text(struct llvm *llvm, enum isa isa, const u8 *code, u64 address,
	       const struct insn *insn, char text[INSN_TEXT_MAX])
{
	char raw[INSN_TEXT_MAX - MNEMONIC_WIDTH];
	u64 data;

	if ((isa == ISA_PPC64 || isa == ISA_PPC64LE) &&
	    ppc_branch_text(insn_word(isa, code), insn, raw, sizeof(raw))) {
		tidy(raw, text);
		return;
	}
	if (!llvm || !llvm_disassemble(llvm, isa, code, insn->size, address, raw, sizeof(raw))) {
		word_text(isa, code, insn, text);
		return;
	}
	tidy(raw, text);
	if (insn->waypoint == WAYPOINT_BRANCH && !insn->indirect)
		replace_distance(isa, text, insn->target);
	else if (!insn_data_address(isa, code, insn->size, address, &data))
		return;
	else if (isa == ISA_X86_64)
		append_address(text, data);
	else
		replace_distance(isa, text, data);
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
