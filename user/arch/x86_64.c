// SPDX-License-Identifier: MIT
/* Classifies x86-64 instructions. Each has to be parsed to its end to find its length. */
#include "arch/rules.h"

#define LENGTH_MAX 15

/*
 * What follows each opcode, in rows of sixteen:
 *
 *	.  nothing	m  ModRM			p  it is a prefix
 *	b  Ib		B  ModRM and Ib			r  it is REX
 *	z  Iz		Z  ModRM and Iz			x  it escapes to another map
 *	w  Iw		t  ModRM, and Ib for TEST	c  ModRM that is always a register
 *	v  Iv		T  ModRM, and Iz for TEST	o  a memory offset
 *	e  Iw and Ib	D  ModRM and Id			W  ModRM and two Ib
 */
/* clang-format off */
static const char one_byte_map[] =
	"mmmmbz..mmmmbz.x" "mmmmbz..mmmmbz.." "mmmmbzp.mmmmbzp." "mmmmbzp.mmmmbzp."
	"rrrrrrrrrrrrrrrr" "................" "..xmppppzZbB...." "bbbbbbbbbbbbbbbb"
	"BZ.Bmmmmmmmmmmmm" "................" "oooo....bz......" "bbbbbbbbvvvvvvvv"
	"BBw.xxBZe.w..b.." "mmmm.x..mmmmmmmm" "bbbbbbbbzz.b...." "p.pp..tT......mm";
static const char two_byte_map[] =
	"mmmm.........m.B" "mmmmmmmmmmmmmmmm" "cccc....mmmmmmmm" "........x.x....."
	"mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "BBBBmmm.mm..mmmm"
	"zzzzzzzzzzzzzzzz" "mmmmmmmmmmmmmmmm" "...mBmmm...mBmmm" "mmmmmmmmmmBmmmmm"
	"mmBmBBBm........" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm";
/* clang-format on */

enum map {
	MAP_ONE_BYTE,
	MAP_0F,
	MAP_0F38,
	MAP_0F3A,
	MAP_APX,
	MAP_USER_MSR = 7,
	MAP_XOP8,
	MAP_XOPA = 10,
};

/* Opcodes, with the opcode map in bits 8 and up. */
enum {
	ESCAPE_0F = 0x0f,
	EVEX = 0x62,
	OPERAND_SIZE = 0x66,
	ADDRESS_SIZE = 0x67,
	JCC_SHORT = 0x70,
	XOP = 0x8f,
	FWAIT = 0x9b,
	JMPABS = 0xa1,
	RET_NEAR_IW = 0xc2,
	RET_NEAR = 0xc3,
	VEX3 = 0xc4,
	VEX2 = 0xc5,
	GROUP_11 = 0xc7,
	RET_FAR_IW = 0xca,
	RET_FAR = 0xcb,
	INT3 = 0xcc,
	INT = 0xcd,
	IRET = 0xcf,
	REX2 = 0xd5,
	X87 = 0xd8,
	LOOPNE = 0xe0,
	JRCXZ = 0xe3,
	CALL_NEAR = 0xe8,
	JMP_NEAR = 0xe9,
	JMP_SHORT = 0xeb,
	REPNE = 0xf2,
	REP = 0xf3,
	GROUP_5 = 0xff,
	NOP = 0x90,
	GROUP_7 = 0x101,
	SYSCALL = 0x105,
	SYSRET = 0x107,
	NOP_EV = 0x11f,
	SYSENTER = 0x134,
	SYSEXIT = 0x135,
	ESCAPE_0F38 = 0x138,
	ESCAPE_0F3A = 0x13a,
	VZERO = 0x177,
	EXTRQ_INSERTQ = 0x178,
	JCC_NEAR = 0x180,
	APX_SHLD_IB = 0x424,
	APX_SHRD_IB = 0x42c,
};

enum {
	MODRM_ERET = 0xca,
	MODRM_UIRET = 0xec,
	MODRM_XBEGIN = 0xf8,
	LINUX_SYSCALL_VECTOR = 0x80,
};

struct parse {
	const u8 *code;
	size_t size;
	unsigned int length; /* may exceed @size: bytes past the end read as zero */
	bool operand_size, address_size, rex_w, rex2, vector, rip_relative;
	u8 repeat, modrm;
	unsigned int opcode;
	s64 displacement, immediate;
};

static u8 peek(const struct parse *parse, unsigned int ahead)
{
	return parse->length + ahead < parse->size ? parse->code[parse->length + ahead] : 0;
}

static s64 take(struct parse *parse, unsigned int bytes)
{
	u64 value = 0;

	for (unsigned int i = 0; i < bytes; i++)
		value |= (u64)peek(parse, i) << 8 * i;
	parse->length += bytes;
	return bytes ? sign_extend(value, 8 * bytes) : 0;
}

static u8 take_byte(struct parse *parse)
{
	return take(parse, 1);
}

/* FWAIT before an x87 instruction counts as a prefix, since assemblers treat FSTCW as one. */
static bool at_prefix(const struct parse *parse)
{
	u8 byte = peek(parse, 0);

	return one_byte_map[byte] == 'p' || one_byte_map[byte] == 'r' ||
	       (byte == FWAIT && (peek(parse, 1) & ~7) == X87);
}

static void parse_prefixes(struct parse *parse)
{
	while (at_prefix(parse) && parse->length < LENGTH_MAX - 1) {
		u8 byte = take_byte(parse);

		parse->operand_size |= byte == OPERAND_SIZE;
		parse->address_size |= byte == ADDRESS_SIZE;
		/* Only a REX that comes last counts. */
		parse->rex_w = one_byte_map[byte] == 'r' && byte & BIT(3);
		if (byte == REP || byte == REPNE)
			parse->repeat = byte;
	}
}

/* Parses the rest of a VEX, EVEX or XOP prefix, and returns its opcode map. */
static enum map parse_vector_prefix(struct parse *parse, u8 first)
{
	u8 selector = take_byte(parse), modifiers;

	parse->vector = true;
	if (first == VEX2)
		return MAP_0F;
	modifiers = take_byte(parse);
	parse->rex_w = modifiers & BIT(7);
	parse->operand_size = bits(modifiers, 1, 0) == 1;
	parse->length += first == EVEX;
	return bits(selector, first == EVEX ? 2 : 4, 0);
}

static void parse_opcode(struct parse *parse)
{
	u8 first = take_byte(parse), payload = peek(parse, 0);
	enum map map = MAP_0F;

	if (first == VEX2 || first == VEX3 || first == EVEX ||
	    (first == XOP && bits(payload, 4, 0) >= MAP_XOP8)) {
		map = parse_vector_prefix(parse, first);
	} else if (first == REX2) {
		parse->rex2 = true;
		parse->rex_w = payload & BIT(3);
		map = bits(take_byte(parse), 7, 7);
	} else if (first != ESCAPE_0F) {
		parse->opcode = first;
		return;
	} else if (payload == (u8)ESCAPE_0F38 || payload == (u8)ESCAPE_0F3A) {
		map = take_byte(parse) == (u8)ESCAPE_0F38 ? MAP_0F38 : MAP_0F3A;
	}
	parse->opcode = map << 8 | take_byte(parse);
}

static char two_byte_operands(const struct parse *parse)
{
	char legacy = two_byte_map[(u8)parse->opcode];

	if (parse->vector)
		return legacy == 'B' || parse->opcode == VZERO ? legacy : 'm';
	if (parse->opcode == EXTRQ_INSERTQ && (parse->operand_size || parse->repeat))
		return 'W';
	return legacy;
}

/* Returns the form of the operands, as one of the letters that the opcode maps use. */
static char operands(const struct parse *parse)
{
	char legacy = one_byte_map[(u8)parse->opcode];

	switch (parse->opcode >> 8) {
	case MAP_ONE_BYTE:
		return legacy;
	case MAP_0F:
		return two_byte_operands(parse);
	case MAP_0F3A:
	case MAP_XOP8:
		return 'B';
	case MAP_APX:
		if (parse->opcode == APX_SHLD_IB || parse->opcode == APX_SHRD_IB)
			return 'B';
		return strchr("BZtT", legacy) ? legacy : 'm';
	case MAP_USER_MSR:
	case MAP_XOPA:
		return 'D';
	default:
		return 'm';
	}
}

static void parse_modrm(struct parse *parse)
{
	enum {
		MOD_REGISTER = 3,
		RM_SIB = 4,
		RM_NO_BASE = 5
	};
	static const u8 displacement_size[] = { 0, 1, 4 };
	unsigned int mod, base;

	parse->modrm = take_byte(parse);
	mod = bits(parse->modrm, 7, 6);
	base = bits(parse->modrm, 2, 0);
	if (mod == MOD_REGISTER)
		return;
	parse->rip_relative = !mod && base == RM_NO_BASE;
	if (base == RM_SIB)
		base = bits(take_byte(parse), 2, 0);
	parse->displacement = take(parse, !mod && base == RM_NO_BASE ? 4 : displacement_size[mod]);
}

static unsigned int immediate_size(const struct parse *parse, char form)
{
	unsigned int z = parse->operand_size && !parse->rex_w ? 2 : 4;
	bool test = bits(parse->modrm, 5, 3) < 2;

	switch (form) {
	case 'b':
	case 'B':
		return 1;
	case 'w':
	case 'W':
		return 2;
	case 'e':
		return 3;
	case 'D':
		return 4;
	case 'z':
	case 'Z':
		return z;
	case 'v':
		return parse->rex_w ? 8 : z;
	case 'o':
		return parse->address_size ? 4 : 8;
	case 't':
		return test;
	case 'T':
		return test ? z : 0;
	default:
		return 0;
	}
}

static struct parse parse_instruction(const u8 *code, size_t size)
{
	struct parse parse = { .code = code, .size = size };
	char form;

	parse_prefixes(&parse);
	parse_opcode(&parse);
	form = operands(&parse);
	if (form == 'c')
		parse.length++;
	else if (strchr("mBZDWtT", form))
		parse_modrm(&parse);
	parse.immediate = take(&parse, immediate_size(&parse, form));
	return parse;
}

static unsigned int x86_64_length(const u8 *code, size_t size)
{
	return parse_instruction(code, size).length;
}

/* ModRM's reg field selects INC, DEC, CALL, CALLF, JMP, JMPF or PUSH. */
static void classify_group_5(u8 modrm, struct insn *insn)
{
	unsigned int pair = bits(modrm, 5, 4);

	if (pair == 1 || pair == 2)
		insn_set_indirect(insn, pair == 1 ? INSN_CALL : INSN_JUMP);
}

static bool is_conditional(const struct parse *parse)
{
	unsigned int opcode = parse->opcode, row = opcode & ~0xfu;

	/* XBEGIN goes to its operand if the transaction aborts. */
	return row == JCC_SHORT || row == JCC_NEAR || (opcode >= LOOPNE && opcode <= JRCXZ) ||
	       (opcode == GROUP_11 && parse->modrm == MODRM_XBEGIN);
}

static bool returns_from_exception(const struct parse *parse)
{
	unsigned int opcode = parse->opcode;

	if (opcode == GROUP_7)
		return parse->repeat && (parse->modrm == MODRM_UIRET || parse->modrm == MODRM_ERET);
	return opcode == IRET || opcode == SYSRET || opcode == SYSEXIT;
}

static void x86_64_classify(const u8 *code, u64 address, struct insn *insn)
{
	struct parse parse = parse_instruction(code, insn->size);
	u64 target = address + insn->size + parse.immediate;
	unsigned int opcode = parse.opcode;

	if (parse.vector)
		return;
	if (is_conditional(&parse))
		insn_set_conditional(insn, target);
	else if (opcode == CALL_NEAR || opcode == JMP_NEAR || opcode == JMP_SHORT)
		insn_set_direct(insn, opcode == CALL_NEAR ? INSN_CALL : INSN_JUMP, target);
	else if (opcode == JMPABS && parse.rex2)
		insn_set_direct(insn, INSN_JUMP, parse.immediate);
	else if (opcode == GROUP_5)
		classify_group_5(parse.modrm, insn);
	else if (opcode == RET_NEAR || opcode == RET_NEAR_IW || opcode == RET_FAR ||
		 opcode == RET_FAR_IW)
		insn_set_indirect(insn, INSN_RETURN);
	else if (opcode == SYSCALL || opcode == SYSENTER ||
		 (opcode == INT && (u8)parse.immediate == LINUX_SYSCALL_VECTOR))
		insn->kind = INSN_SYSCALL;
	else if (returns_from_exception(&parse))
		insn_set_indirect(insn, INSN_EXCEPTION_RETURN);
}

static bool x86_64_data_address(const u8 *code, size_t size, u64 address, u64 *data)
{
	struct parse parse = parse_instruction(code, size);

	*data = address + parse.length + parse.displacement;
	return parse.rip_relative;
}

static size_t x86_64_padding_size(const u8 *code, size_t size)
{
	struct parse parse = parse_instruction(code, size);

	if (!*code)
		return 1;
	return parse.opcode == NOP || parse.opcode == NOP_EV || parse.opcode == INT3 ?
		       parse.length :
		       0;
}

const struct isa_rules x86_64_rules = {
	EM_X86_64,	    false, 1, 15, x86_64_classify, x86_64_padding_size, x86_64_length,
	x86_64_data_address
};
