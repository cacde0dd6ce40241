// SPDX-License-Identifier: MIT
#include "analysis/labels.h"

struct place_name place_name(const struct image *image, const struct symbol *symbol, u64 offset)
{
	if (!symbol || symbol_is_anonymous(symbol))
		return (struct place_name){ basename(image->name),
					    symbols_link_address(image, offset) };
	return (struct place_name){ symbol_name(symbol), offset - symbol->start };
}

static void name_in(struct label *label, const struct mapping *mapping, u64 address)
{
	u64 offset = mapping_offset(mapping, address);
	const struct symbol *symbol = symbols_from(mapping->image, offset);
	struct place_name place;

	if (symbol && symbol->start <= offset) {
		label->end = address + min(label->end - address, symbol->end - offset);
		label->symbol = symbol;
	} else if (symbol) {
		label->end = address + min(label->end - address, symbol->start - offset);
	}
	place = place_name(mapping->image, label->symbol, offset);
	label->name = place.name;
	label->length = strlen(place.name);
	label->base = address - place.distance;
}

void label_fill(struct label *label, const struct code *code, u64 address)
{
	const struct mapping *mapping;

	/* Start at @address, since lower addresses of the function may be in another mapping. */
	*label = (struct label){ .spaces = { code->spaces[0], code->spaces[1] },
				 .start = address,
				 .end = address + 1 };
	mapping = code_mapping(code, address, &label->end);
	if (mapping)
		name_in(label, mapping, address);
}
