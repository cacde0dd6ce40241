// SPDX-License-Identifier: MIT
#include "analysis/labels.h"

static void name_in(struct label *label, const struct mapping *mapping, u64 address)
{
	u64 offset = mapping_offset(mapping, address);
	const struct symbol *symbol = symbols_from(mapping->image, offset);
	const char *slash = strrchr(mapping->image->name, '/');

	label->base = address - offset;
	label->name = slash ? slash + 1 : mapping->image->name;
	if (symbol && symbol->start <= offset) {
		label->end = address + min(label->end - address, symbol->end - offset);
		label->base += symbol->start;
		label->symbol = symbol;
		label->name = symbol_name(symbol);
	} else if (symbol) {
		label->end = address + min(label->end - address, symbol->start - offset);
	}
	label->length = strlen(label->name);
}

void label_fill(struct label *label, const struct code *code, u64 address)
{
	const struct mapping *mapping;

	/* It starts here, not at its function: what lies below may be another mapping's. */
	*label = (struct label){ .spaces = { code->spaces[0], code->spaces[1] },
				 .start = address,
				 .end = address + 1 };
	mapping = code_mapping(code, address, &label->end);
	if (mapping)
		name_in(label, mapping, address);
}
