// SPDX-License-Identifier: MIT
#include "image/module_stubs.h"

#include "arch/rules.h"

/* clang-format off */
#define ADRP		ENCODING(0x9f000000, 0x90000000)
#define ADD_IMMEDIATE	ENCODING(0xffc00000, 0x91000000)
#define BR_X16		ENCODING(0xffffffff, 0xd61f0200)
/* clang-format on */

#define WORD_SIZE 4
#define STUB_REGISTER 16
/* The erratum affects an ADRP in the last two words of a 4 KiB page. */
#define AFFECTED_OFFSET 0xff8

static u32 word_at(const struct stub_code *code, u64 at)
{
	return load_le32(code->bytes + at);
}

/* Whether an ADRP and an ADD at @at put an address in one register. */
static bool loads_address(const struct stub_code *code, u64 at, u64 *address)
{
	u32 adrp = word_at(code, at), add = word_at(code, at + WORD_SIZE);

	if (!is(adrp, ADRP) || !is(add, ADD_IMMEDIATE) || bits(add, 4, 0) != bits(adrp, 4, 0) ||
	    bits(add, 9, 5) != bits(adrp, 4, 0))
		return false;
	insn_data_address(ISA_A64, code->bytes + at, sizeof(adrp), code->address + at, address);
	*address += bits(add, 21, 10);
	return true;
}

/* Returns the offset that the B at @at branches to, or one outside @code if there is no B. */
static u64 jump_from(const struct stub_code *code, u64 at)
{
	struct insn insn = { 0 };

	if (at > code->size - WORD_SIZE)
		return code->size;
	insn_decode(ISA_A64, code->bytes + at, WORD_SIZE, code->address + at, &insn);
	return insn.kind == INSN_JUMP && !insn.indirect && !insn.conditional ?
		       insn.target - code->address :
		       code->size;
}

/* The loader puts a jump to the veneer in place of the ADRP, and the veneer jumps back. */
static bool is_veneer(const struct stub_code *code, u64 at)
{
	u64 patched = jump_from(code, at + 2 * WORD_SIZE) - WORD_SIZE;

	return ((code->address + patched) & AFFECTED_OFFSET) == AFFECTED_OFFSET &&
	       jump_from(code, patched) == at;
}

static bool is_plt_stub(const struct stub_code *code, u64 at)
{
	return bits(word_at(code, at), 4, 0) == STUB_REGISTER &&
	       is(word_at(code, at + 2 * WORD_SIZE), BR_X16);
}

void module_stubs_find(module_stubs_t *stubs, const struct stub_code *code,
		       function_at_fn *function_at, const void *context)
{
	for (u64 at = 0; at + MODULE_STUB_SIZE <= code->size; at += WORD_SIZE) {
		struct module_stub stub = { .address = code->address + at };
		u64 target;

		if (!loads_address(code, at, &target))
			continue;
		if (is_plt_stub(code, at))
			stub.name =
				xasprintf("%s@plt", function_at(context, target) ?: "[unknown]");
		else if (is_veneer(code, at))
			stub.name = xstrdup("erratum_843419_veneer");
		if (stub.name && !function_at(context, stub.address))
			vec_push(stubs, stub);
		else
			free(stub.name);
	}
}

void module_stubs_free(module_stubs_t *stubs)
{
	vec_for_each(stub, stubs)
		free(stub->name);
	vec_free(stubs);
}
