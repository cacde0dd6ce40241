// SPDX-License-Identifier: MIT
#include "analysis/location.h"

struct location image_locate(const struct image *image, u64 offset, u64 address)
{
	return (struct location){ address, image, offset,
				  image ? symbols_find(image, offset) : NULL };
}

struct location code_locate(const struct code *code, u64 address, u64 *end)
{
	const struct mapping *mapping = code_mapping(code, address, end);
	struct location location = { .address = address };
	const struct symbol *next;

	if (!mapping)
		return location;
	location.image = mapping->image;
	location.offset = mapping_offset(mapping, address);
	next = symbols_from(location.image, location.offset);
	if (next && next->start <= location.offset)
		location.symbol = next;
	if (next && end)
		*end = address + min(*end - address,
				     (location.symbol ? next->end : next->start) - location.offset);
	return location;
}

struct location_name location_name(const struct location *location)
{
	const struct symbol *symbol = location->symbol;
	u64 distance;

	if (!symbol_has_name(symbol))
		return (struct location_name){ basename(location->image->name),
					       symbols_link_address(location->image,
								    location->offset) };
	distance = location->offset - symbol->start;
	/* A PowerPC function has a second entry, for callers in the same image. */
	return (struct location_name){ symbol_name(symbol),
				       distance == symbol_local_entry(symbol) ? 0 : distance };
}

char *location_text(const struct location *location)
{
	struct location_name name = location_name(location);

	return name.distance ? xasprintf("%s+0x%" PRIx64, name.text, name.distance) :
			       xstrdup(name.text);
}

const char *name_without_image(const char *name, const struct image *image)
{
	const char *file = basename(image->name);
	size_t length = strlen(file);

	return !strncmp(name, file, length) && !strncmp(name + length, "+0x", 3) ?
		       name + length + 1 :
		       name;
}
