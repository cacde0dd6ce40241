// SPDX-License-Identifier: MIT
/* Parses llvm-exegesis's comment directives. */
#include "snippet/source.h"

#include <ctype.h>
#include <strings.h>
#include <unistd.h>

#include "base/text.h"

#define OPERANDS_MAX 3
#define DIRECTIVES_MAX 4096
#define MEMORY_MAX (1024 * MIB)

struct directive {
	struct snippet *snippet;
	const char *operand[OPERANDS_MAX + 1];
	u32 line;
};

static const char *hex_digits(const char *text, struct error *err)
{
	const char *digits = strncasecmp(text, "0x", 2) ? text : text + 2;

	if (*digits && !digits[strspn(digits, "0123456789abcdefABCDEF")])
		return digits;
	error_format(err, "%s is not a hexadecimal number", text);
	return NULL;
}

/* Returns the value of the digit at @position, counting from the right. */
static u8 nibble(const char *digits, size_t count, size_t position)
{
	int digit = tolower(digits[count - 1 - position]);

	return isdigit(digit) ? digit - '0' : digit - 'a' + 10;
}

static int read_value(const char *text, u8 *bytes, size_t size, bool is_signed, struct error *err)
{
	const char *digits = hex_digits(text, err);
	size_t count;
	u8 fill;

	if (!digits)
		return -1;
	count = strlen(digits);
	if (count - strspn(digits, "0") > 2 * size)
		return fail(err, "%s does not fit in %zu bits", text, 8 * size);
	fill = is_signed && nibble(digits, count, count - 1) >= 8 ? 0xf : 0;
	memset(bytes, 0, size);
	for (size_t i = 0; i < 2 * size; i++)
		bytes[i / 2] |= (i < count ? nibble(digits, count, i) : fill) << i % 2 * 4;
	return 0;
}

static int read_register(const struct directive *directive, struct machine_register *reg,
			 struct error *err)
{
	const char *name = directive->operand[0] + (*directive->operand[0] == '%');

	if (!harness_find_register(directive->snippet->harness, name, strlen(name), reg))
		return fail(err, "%s is not a register of this machine", name);
	return 0;
}

/* llvm-exegesis sign-extends only into vector registers, although its manual says all. */
static int define_register(const struct directive *directive, struct error *err)
{
	struct register_value value = { .line = directive->line };

	if (read_register(directive, &value.reg, err) ||
	    read_value(directive->operand[1] ?: "0", value.bytes, value.reg.family->size,
		       value.reg.family->bank == BANK_VECTOR, err))
		return -1;
	vec_push(&directive->snippet->registers, value);
	return 0;
}

static int mark_live_in(const struct directive *directive, struct error *err)
{
	struct machine_register reg;

	if (read_register(directive, &reg, err))
		return -1;
	if (reg.family->bank != BANK_NONE)
		directive->snippet->live_in[reg.family->bank] |= BIT(reg.number);
	return 0;
}

static const struct memory_value *find_memory(const struct snippet *snippet, const char *name)
{
	vec_for_each(value, &snippet->values) {
		if (!strcmp(value->name, name))
			return value;
	}
	return NULL;
}

static u64 memory_left(const struct snippet *snippet)
{
	u64 left = MEMORY_MAX;

	vec_for_each(value, &snippet->values)
		left -= value->size;
	return left;
}

static int define_memory(const struct directive *directive, struct error *err)
{
	const char *name = directive->operand[0], *digits;
	struct memory_value value = { 0 };
	size_t size;

	if (find_memory(directive->snippet, name))
		return fail(err, "%s is defined twice", name);
	if (!text_to_size(directive->operand[1], &value.size) || !value.size ||
	    value.size > MEMORY_MAX)
		return fail(err, "%s is not a size from 1 byte to 1 GiB", directive->operand[1]);
	if (value.size > memory_left(directive->snippet))
		return fail(err, "a snippet defines at most 1 GiB of memory in all");
	digits = hex_digits(directive->operand[2], err);
	if (!digits)
		return -1;
	if (strlen(digits) % 2)
		return fail(err, "%s is not a whole number of bytes", digits);
	size = strlen(digits) / 2;
	read_value(digits, vec_reserve(&value.pattern, size), size, false, err);
	value.pattern.count = size;
	value.name = xstrdup(name);
	vec_push(&directive->snippet->values, value);
	return 0;
}

static int map_memory(const struct directive *directive, struct error *err)
{
	struct snippet *snippet = directive->snippet;
	const struct memory_value *value = find_memory(snippet, directive->operand[0]);
	u64 address;

	if (!value)
		return fail(err, "no MEM-DEF before this defines %s", directive->operand[0]);
	if (!text_to_number(directive->operand[1], &address))
		return fail(err, "%s is not an address, in decimal or with 0x",
			    directive->operand[1]);
	if (address % getpagesize())
		return fail(err, "%s is not a multiple of the page size, %d", directive->operand[1],
			    getpagesize());
	vec_push(&snippet->maps,
		 (struct memory_map){ value - snippet->values.at, address, directive->line });
	return 0;
}

static int set_code_address(const struct directive *directive, struct error *err)
{
	u8 bytes[sizeof(u64)];

	if (read_value(directive->operand[0], bytes, sizeof(bytes), false, err))
		return -1;
	directive->snippet->address = load_le64(bytes);
	return 0;
}

static int choose_loop_register(const struct directive *directive, struct error *err)
{
	const struct harness *harness = directive->snippet->harness;
	struct machine_register reg;

	if (read_register(directive, &reg, err))
		return -1;
	if (reg.family->bank != BANK_GENERAL || reg.number == harness->stack_pointer ||
	    (harness->bare_numbers && !reg.number))
		return fail(err, "%s cannot count a loop", directive->operand[0]);
	directive->snippet->loop_register = reg.number;
	return 0;
}

static const struct {
	const char *name, *operands;
	unsigned int least, most;
	int (*apply)(const struct directive *directive, struct error *err);
} kinds[] = {
	{ "DEFREG", "REGISTER [HEX_VALUE]", 1, 2, define_register },
	{ "LIVEIN", "REGISTER", 1, 1, mark_live_in },
	{ "MEM-DEF", "NAME SIZE HEX_VALUE", 3, 3, define_memory },
	{ "MEM-MAP", "NAME ADDRESS", 2, 2, map_memory },
	{ "SNIPPET-ADDRESS", "HEX_ADDRESS", 1, 1, set_code_address },
	{ "LOOP-REGISTER", "REGISTER", 1, 1, choose_loop_register },
};

int directive_apply(struct snippet *snippet, char *text, u32 line, struct error *err)
{
	struct directive directive = { .snippet = snippet, .line = line };
	const char *name = strtok_r(text, " \t", &text) ?: "";
	unsigned int count = 0;

	if (++snippet->directives > DIRECTIVES_MAX)
		return fail(err, "a snippet has at most %d directives", DIRECTIVES_MAX);
	while (count <= OPERANDS_MAX && (directive.operand[count] = strtok_r(NULL, " \t", &text)))
		count++;
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (strcasecmp(name, kinds[i].name) != 0)
			continue;
		if (count < kinds[i].least || count > kinds[i].most)
			return fail(err, "%s takes %s", kinds[i].name, kinds[i].operands);
		return kinds[i].apply(&directive, err);
	}
	return fail(err,
		    "unknown directive %s: there are DEFREG, LIVEIN, MEM-DEF, MEM-MAP, "
		    "SNIPPET-ADDRESS and LOOP-REGISTER",
		    name);
}
