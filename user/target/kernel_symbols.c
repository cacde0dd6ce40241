// SPDX-License-Identifier: MIT
#include "target/kernel_symbols.h"

#include <ctype.h>

#include "image/kallsyms.h"

static const char *keep(struct kernel_symbols *symbols, const char *text)
{
	return arena_copy(&symbols->names, text, strlen(text) + 1);
}

static void add(struct kernel_symbols *symbols, const struct kallsyms_line *line)
{
	struct kernel_symbol symbol = {
		.address = line->address,
		.name = keep(symbols, line->name),
		.module = line->module ? keep(symbols, line->module) : NULL,
		.function = kallsyms_is_function(line),
		.global = isupper((u8)line->type),
	};

	vec_push(&symbols->all, symbol);
}

static int address_order(const void *a, const void *b)
{
	return compare(((const struct kernel_symbol *)a)->address,
		       ((const struct kernel_symbol *)b)->address);
}

int kernel_symbols_read(struct kernel_symbols *symbols, struct error *err)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	struct kallsyms_line line;

	*symbols = (struct kernel_symbols){ 0 };
	if (!file)
		return fail(err, "cannot read /proc/kallsyms: %m; CONFIG_KALLSYMS is needed");
	/* Skip mapping symbols and local labels, which lie inside functions. */
	while (kallsyms_next(file, &line))
		if (line.address && !strchr("$.", line.name[0]))
			add(symbols, &line);
	fclose(file);
	if (!symbols->all.count)
		return fail(
			err,
			"/proc/kallsyms hides its addresses: run as root, with kernel.kptr_restrict below 2");
	vec_sort(&symbols->all, address_order);
	return 0;
}

const struct kernel_symbol *kernel_symbols_from(const struct kernel_symbols *symbols, u64 address)
{
	return symbols->all.at + vec_partition(&symbols->all, symbol, symbol->address < address);
}

void kernel_symbols_free(struct kernel_symbols *symbols)
{
	vec_free(&symbols->all);
	arena_free(&symbols->names);
}
