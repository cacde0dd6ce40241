// SPDX-License-Identifier: MIT
#include "snippet/expand.h"

#include <ctype.h>

struct asm_token {
	struct word word;
	const struct placeholder *placeholder; /* or NULL */
	struct word tag;
};

static int word_order(const void *left, const void *right)
{
	const struct word *a = left, *b = right;

	return compare(a->length, b->length) ?: memcmp(a->text, b->text, a->length);
}

static bool same_word(struct word a, struct word b)
{
	return !word_order(&a, &b);
}

static size_t symbol_length(const char *text)
{
	size_t length = 0;

	while (isalnum(text[length]) || text[length] == '_' || text[length] == '.')
		length++;
	return length;
}

/* Parses `{name}` or `{name:tag}`. Other braces are left for the assembler. */
static bool read_placeholder(const struct harness *harness, const char *text,
			     struct asm_token *token)
{
	struct word name = { text + 1, symbol_length(text + 1) };
	struct word tag = { name.text + name.length, 0 };

	if (*tag.text == ':')
		tag.length = symbol_length(++tag.text);
	if (tag.text[tag.length] != '}')
		return false;
	for (const struct placeholder *known = harness->placeholders; known->name; known++) {
		if (same_word(name, (struct word){ known->name, strlen(known->name) })) {
			*token = (struct asm_token){ { text, tag.text + tag.length + 1 - text },
						     known,
						     tag };
			return true;
		}
	}
	return false;
}

/* A placeholder, a symbol, a number or one other character. */
static bool next_token(const struct harness *harness, const char **at, struct asm_token *token)
{
	if (!**at)
		return false;
	if (**at != '{' || !read_placeholder(harness, *at, token))
		*token = (struct asm_token){ .word = { *at, symbol_length(*at) ?: 1 } };
	*at += token->word.length;
	return true;
}

static const struct slot *find_slot(const struct expansion *expansion,
				    const struct asm_token *token)
{
	vec_for_each(slot, &expansion->slots) {
		if (slot->placeholder->bank == token->placeholder->bank &&
		    same_word(slot->tag, token->tag))
			return slot;
	}
	return NULL;
}

static void note_register(struct expansion *expansion, struct machine_register reg)
{
	if (reg.family->bank != BANK_NONE)
		expansion->taken[reg.family->bank] |= BIT(reg.number);
	expansion->scalable |= reg.family->scalable;
}

/* Mistaking a constant for a register number is harmless: one less register is free. */
static void note_word(struct expansion *expansion, struct word word)
{
	const struct harness *harness = expansion->snippet->harness;
	const char *dot = memchr(word.text, '.', word.length); /* v0.4s */
	size_t stem = dot ? (size_t)(dot - word.text) : word.length;
	struct machine_register reg;

	if (harness_find_register(harness, word.text, stem, &reg)) {
		note_register(expansion, reg);
	} else if (harness->bare_numbers && isdigit(*word.text)) {
		u32 mask = BIT(strtoul(word.text, NULL, 10) % BANK_SIZE);

		expansion->taken[BANK_GENERAL] |= mask;
		expansion->taken[BANK_VECTOR] |= mask;
	}
}

static void note_placeholder(struct expansion *expansion, const struct asm_token *token)
{
	char *example __free(memory) = xasprintf("%s0", token->placeholder->name);
	struct machine_register reg;

	if (harness_find_register(expansion->snippet->harness, example, strlen(example), &reg))
		expansion->scalable |= reg.family->scalable;
	/* Stop at more slots than registers: the snippet will be refused anyway. */
	if (expansion->slots.count <= BANK_COUNT * BANK_SIZE && !find_slot(expansion, token))
		vec_push(&expansion->slots, (struct slot){ token->placeholder, token->tag, { 0 } });
}

/* Whether the text at @after, which follows @token, can still be a label or the mnemonic. */
static bool statement_begins(bool began, const struct asm_token *token, const char *after)
{
	char first = *token->word.text;

	return first == ';' || (began && (isblank(first) || first == ':' || *after == ':'));
}

static void survey_line(struct expansion *expansion, const char *at, bool repeated)
{
	bool begins = true;
	struct asm_token token;

	while (next_token(expansion->snippet->harness, &at, &token)) {
		if (token.placeholder)
			note_placeholder(expansion, &token);
		else if (!begins || *at != ':')
			note_word(expansion, token.word);
		else if (repeated && !isdigit(*token.word.text))
			vec_push(&expansion->labels, token.word);
		begins = statement_begins(begins, &token, at);
	}
}

void expansion_survey(struct expansion *expansion, const struct snippet *snippet)
{
	expansion->snippet = snippet;
	memcpy(expansion->taken, snippet->live_in, sizeof(expansion->taken));
	vec_for_each(line, &snippet->setup)
		survey_line(expansion, line->text, false);
	vec_for_each(line, &snippet->body)
		survey_line(expansion, line->text, true);
	expansion->named = expansion->taken[BANK_GENERAL];
	vec_for_each(value, &snippet->registers)
		note_register(expansion, value->reg);
	vec_sort(&expansion->labels, word_order);
}

int expansion_take(struct expansion *expansion, enum bank bank, unsigned int first)
{
	u32 available = expansion->snippet->harness->pool[bank] & ~expansion->taken[bank];
	int number;

	if (!available)
		return -1;
	number = __builtin_ctz(available >> first << first ?: available);
	expansion->taken[bank] |= BIT(number);
	return number;
}

/* Picks the highest, because instructions use the low registers implicitly. */
int expansion_spare(const struct expansion *expansion, unsigned int first)
{
	u32 spare = expansion->snippet->harness->pool[BANK_GENERAL] & ~expansion->named;

	return spare >> first ? BANK_SIZE - 1 - __builtin_clz(spare) : -1;
}

static bool assign_group(struct expansion *expansion)
{
	vec_for_each(slot, &expansion->slots) {
		int number = expansion_take(expansion, slot->placeholder->bank, 0);

		if (number < 0)
			return false;
		slot->registers[expansion->groups] = number;
	}
	expansion->groups++;
	return true;
}

int expansion_assign(struct expansion *expansion, bool independent, struct error *err)
{
	unsigned int wanted = independent ? BANK_SIZE : 1;

	while (expansion->groups < wanted && assign_group(expansion))
		;
	if (expansion->groups < (independent ? 2 : 1))
		return fail(err, "too few registers are free for %s",
			    independent ? "independent copies" : "its placeholders");
	return 0;
}

void expansion_free(struct expansion *expansion)
{
	vec_free(&expansion->labels);
	vec_free(&expansion->slots);
}

void write_line_mark(FILE *out, const char *name, u32 number)
{
	fprintf(out, "# %u \"", number);
	for (; *name; name++) {
		if (*name == '"' || *name == '\\')
			putc('\\', out);
		putc(*name, out);
	}
	fputs("\"\n", out);
}

void write_pattern(FILE *out, const char *pattern, unsigned int number)
{
	for (; *pattern; pattern++) {
		if (*pattern == '@')
			fprintf(out, "%u", number);
		else
			putc(*pattern, out);
	}
}

void write_register(FILE *out, const struct placeholder *placeholder, unsigned int number)
{
	write_pattern(out, placeholder->pattern ?: placeholder->names[number], number);
}

static bool is_label(const struct expansion *expansion, struct word word)
{
	return expansion->labels.count &&
	       bsearch(&word, expansion->labels.at, expansion->labels.count, sizeof(word),
		       word_order);
}

static void write_token(FILE *out, const struct expansion *expansion, const struct asm_token *token,
			bool is_mnemonic, u64 copy)
{
	if (token->placeholder) {
		write_register(out, token->placeholder,
			       find_slot(expansion, token)->registers[copy % expansion->groups]);
		return;
	}
	fwrite(token->word.text, 1, token->word.length, out);
	if (copy && !is_mnemonic && is_label(expansion, token->word))
		fprintf(out, ".%" PRIu64, copy);
}

/* Returns whether the line has a placeholder. After a `.text`, re-enters our subsection. */
static bool write_line(FILE *out, const struct expansion *expansion,
		       const struct snippet_line *line, u64 copy)
{
	bool placeholders = false, begins = true, left_subsection = false;
	const char *at = line->text;
	struct asm_token token;

	if (expansion->snippet->syntax)
		fprintf(out, "%s\n", line->syntax ?: SYNTAX_DEFAULT);
	write_line_mark(out, expansion->snippet->name, line->number);
	while (next_token(expansion->snippet->harness, &at, &token)) {
		if (left_subsection && *token.word.text == ';')
			fputs("; .subsection " SUBSECTION_SYMBOL, out);
		write_token(out, expansion, &token, begins && *at != ':', copy);
		left_subsection |= same_word(token.word, (struct word){ ".text", strlen(".text") });
		placeholders |= !!token.placeholder;
		begins = statement_begins(begins, &token, at);
	}
	fputs(left_subsection ? "\n.subsection " SUBSECTION_SYMBOL "\n" : "\n", out);
	return placeholders;
}

void expansion_write_setup(FILE *out, const struct expansion *expansion)
{
	vec_for_each(line, &expansion->snippet->setup) {
		unsigned int group = 0;

		while (write_line(out, expansion, line, group) && ++group < expansion->groups)
			;
	}
}

void expansion_write_copy(FILE *out, const struct expansion *expansion, u64 copy)
{
	vec_for_each(line, &expansion->snippet->body)
		write_line(out, expansion, line, copy);
}
