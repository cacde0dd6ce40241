// SPDX-License-Identifier: MIT
#include "target/kernel_symbols.h"

#include <ctype.h>

#include "base/file.h"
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

/* The size in /proc/modules includes data, so the code ends at the first symbol that is not its. */
static u64 module_code_end(const struct kernel_symbols *symbols, const struct kernel_region *module)
{
	const struct kernel_symbol *symbol = kernel_symbols_from(symbols, module->start);
	const struct kernel_symbol *last = kernel_symbols_from(symbols, module->end);

	while (symbol < last && symbol->function && !strcmp(symbol->module ?: "", module->name))
		symbol++;
	return symbol < last ? symbol->address : module->end;
}

/* Parses lines such as "tracetool 81920 0 - Live 0xffff800000f30000 (OE)". */
void kernel_symbols_find_modules(const struct kernel_symbols *symbols, kernel_regions *regions)
{
	string_list lines __free(strings) = file_lines(fopen("/proc/modules", "re"));

	vec_for_each(line, &lines) {
		const char *blank = strchr(*line, ' '), *address = strstr(*line, " 0x");
		struct kernel_region module;

		if (!address)
			continue;
		snprintf(module.name, sizeof(module.name), "[%.*s]", (int)(blank - *line), *line);
		module.start = strtoull(address, NULL, 16);
		module.end = module.start + strtoull(blank, NULL, 10);
		module.end = module_code_end(symbols, &module);
		if (module.start && module.start < module.end)
			vec_push(regions, module);
	}
}

void kernel_symbols_free(struct kernel_symbols *symbols)
{
	vec_free(&symbols->all);
	arena_free(&symbols->names);
}
