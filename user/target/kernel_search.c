// SPDX-License-Identifier: MIT
#include "target/kernel_search.h"

#include "base/suggest.h"
#include "target/kernel_symbols.h"

/* With any size of virtual address, arm64 has all kernel code above this, generated code too. */
#define KERNEL_CODE_START 0xffff800000000000

/* Returns the name that Linux gives the module, to free(). */
static char *module_name(const char *part)
{
	const char *start = part + (*part == '[');
	char *name = xasprintf("%.*s", (int)strcspn(start, "]"), start);
	char *ending = strrchr(name, '.');

	if (ending && !strcmp(ending, ".ko"))
		*ending = '\0';
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

bool kernel_has_part(const char *part)
{
	char *module __free(memory) = module_name(part);

	/* A driver that is built in has a directory too, but not this file. */
	return !strcmp(part, KERNEL_FILE) ||
	       !access(path_of("/sys/module/%s/initstate", module), F_OK);
}

/* Returns an empty range if there is no such @part. */
static struct code_place find_part(const struct kernel_symbols *symbols, const char *part)
{
	char *name __free(memory) = module_name(part);
	kernel_regions modules __free(vec) = { 0 };

	if (!strcmp(part, KERNEL_FILE))
		return (struct code_place){ .start = KERNEL_CODE_START, .end = UINT64_MAX };
	kernel_symbols_find_modules(symbols, &modules);
	vec_for_each(module, &modules)
		if (!strcmp(module->name, path_of("[%s]", name)))
			return (struct code_place){ .start = module->start, .end = module->end };
	return (struct code_place){ 0 };
}

static bool is_function_in(const struct kernel_symbol *symbol, const struct code_place *code)
{
	return symbol->function && code->start <= symbol->address && symbol->address < code->end;
}

static bool add_functions(const struct kernel_symbols *symbols, const struct code_place *code,
			  const char *name, place_list *places)
{
	size_t before = places->count;

	vec_for_each(symbol, &symbols->all) {
		enum place_kind kind = place_kind_of(symbol->name, name);
		const struct kernel_symbol *next;

		if (kind == PLACE_RANGE || !is_function_in(symbol, code))
			continue;
		next = kernel_symbols_from(symbols, symbol->address + 1);
		if (next <= vec_last(&symbols->all))
			vec_push(places,
				 (struct code_place){ NULL, symbol->address,
						      min(next->address, code->end), kind });
	}
	return places->count > before;
}

static int search(const struct kernel_symbols *symbols, const char *name, const char *part,
		  place_list *places, struct error *err)
{
	struct code_place code = find_part(symbols, part);
	struct suggestions near = { .typed = name };
	bool whole = !strcmp(part, KERNEL_FILE);

	if (!code.end)
		return fail(err, "the module %s has no code: see /proc/modules", part);
	if (!*name) {
		vec_push(places, code);
		return 0;
	}
	if (add_functions(symbols, &code, name, places))
		return 0;
	if (whole && kernel_has_part(name))
		return search(symbols, "", name, places, err);
	vec_for_each(symbol, &symbols->all)
		if (is_function_in(symbol, &code))
			suggestions_consider(&near, symbol->name);
	error_format(err, "%s has no function %s: see /proc/kallsyms", whole ? "the kernel" : part,
		     name);
	suggestions_append(&near, "; or ", err);
	return -1;
}

int kernel_search(const char *name, const char *part, place_list *places, struct error *err)
{
	struct kernel_symbols symbols;
	int ret = kernel_symbols_read(&symbols, err) ?: search(&symbols, name, part, places, err);

	kernel_symbols_free(&symbols);
	return ret;
}
