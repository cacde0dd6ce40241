// SPDX-License-Identifier: MIT
/*
 * A space is a treap whose nodes are shared with the space it was made from. A new mapping
 * copies one path, and a fork copies nothing.
 */
#include "image/space.h"

#include "image/elf.h"

#include <xxhash.h>

struct space {
	u64 start, end; /* the part of @mapping that later ones left visible */
	const struct mapping *mapping;
	const struct space *below, *above;
};

const u8 *mapping_code(const struct mapping *mapping, u64 address, size_t *size)
{
	const struct image *image = mapping->image;
	u64 offset = mapping_offset(mapping, address), end;

	if (address >= mapping->end)
		return NULL;
	if (unlikely(mapping->bytes)) {
		*size = mapping->end - address;
		return mapping->bytes + (address - mapping->start);
	}
	end = min(image_next_hole(image, offset).start, image->size);
	if (image->generated || !image->data || offset >= end)
		return NULL;
	*size = min(end - offset, mapping->end - address);
	return image->data + offset;
}

/* Seeded by where this program was loaded, so that no choice of addresses makes a tree deep. */
static u64 priority(const struct space *node)
{
	return XXH3_64bits_withSeed(&node->start, sizeof(node->start), (uintptr_t)space_map);
}

static const struct space *with_children(struct arena *arena, const struct space *node,
					 const struct space *below, const struct space *above)
{
	struct space *copy = arena_new(arena, struct space);

	*copy = (struct space){ node->start, node->end, node->mapping, below, above };
	return copy;
}

static const struct space *join(struct arena *arena, const struct space *low,
				const struct space *high)
{
	if (!low || !high)
		return low ? low : high;
	if (priority(low) > priority(high))
		return with_children(arena, low, low->below, join(arena, low->above, high));
	return with_children(arena, high, join(arena, low, high->below), high->above);
}

static const struct space *leaf(struct arena *arena, const struct mapping *mapping, u64 start,
				u64 end)
{
	return with_children(arena, &(struct space){ start, end, mapping, NULL, NULL }, NULL, NULL);
}

static const struct space *keep_below(struct arena *arena, const struct space *node, u64 limit)
{
	if (!node)
		return NULL;
	if (node->start >= limit)
		return keep_below(arena, node->below, limit);
	if (node->end > limit)
		return join(arena, node->below, leaf(arena, node->mapping, node->start, limit));
	return with_children(arena, node, node->below, keep_below(arena, node->above, limit));
}

static const struct space *keep_above(struct arena *arena, const struct space *node, u64 limit)
{
	if (!node)
		return NULL;
	if (node->end <= limit)
		return keep_above(arena, node->above, limit);
	if (node->start < limit)
		return join(arena, leaf(arena, node->mapping, limit, node->end), node->above);
	return with_children(arena, node, keep_above(arena, node->below, limit), node->above);
}

/* Above the place of @new, a node that it leaves whole is copied once and not split. */
static const struct space *insert(struct arena *arena, const struct space *node,
				  const struct space *new)
{
	bool stays = node && priority(node) > priority(new);

	if (stays && node->end <= new->start)
		return with_children(arena, node, node->below, insert(arena, node->above, new));
	if (stays && node->start >= new->end)
		return with_children(arena, node, insert(arena, node->below, new), node->above);
	return join(arena, join(arena, keep_below(arena, node, new->start), new),
		    keep_above(arena, node, new->end));
}

const struct space *space_map(struct arena *arena, const struct space *space,
			      const struct mapping *mapping)
{
	struct mapping *copy;

	if (mapping->start >= mapping->end)
		return space;
	copy = arena_new(arena, struct mapping);
	*copy = *mapping;
	return insert(arena, space, leaf(arena, copy, copy->start, copy->end));
}

/* A node that has moved has no mapping, and @below points to its copy. */
const struct space *space_move(struct arena *arena, const struct space *space)
{
	struct space *node = (struct space *)space;

	if (node && node->mapping) {
		struct mapping *part = arena_new(arena, struct mapping);

		*part = mapping_part(node->mapping, node->start, node->end);
		if (part->bytes)
			part->bytes = arena_copy(arena, part->bytes, part->end - part->start);
		node->mapping = part;
		node->below = with_children(arena, node, space_move(arena, node->below),
					    space_move(arena, node->above));
		node->mapping = NULL;
	}
	return node ? node->below : NULL;
}

static const struct space *node_at(const struct space *space, u64 address)
{
	while (space && (address < space->start || address >= space->end))
		space = address < space->start ? space->below : space->above;
	return space;
}

const struct mapping *space_find(const struct space *space, u64 address, u64 *end)
{
	space = node_at(space, address);
	if (!space)
		return NULL;
	if (end)
		*end = space->end;
	return space->mapping;
}

bool space_find_start(const struct space *space, u64 address, u64 *start)
{
	space = node_at(space, address);
	if (space)
		*start = space->start;
	return space;
}

bool space_next(const struct space *space, u64 start, u64 end, struct mapping *part)
{
	const struct space *first = NULL;

	for (; space; space = space->end > start ? space->below : space->above)
		if (space->end > start)
			first = space;
	if (!first || max(start, first->start) >= end)
		return false;
	*part = mapping_part(first->mapping, max(start, first->start), min(end, first->end));
	return true;
}

u64 mapping_entry(const struct mapping *mapping)
{
	struct elf_layout layout;
	u64 offset, entry = 0;

	if (!elf_layout_read(&layout, mapping->image, ERROR_IGNORED) &&
	    elf_layout_offset(&layout, layout.entry, &offset) &&
	    offset - mapping->offset < mapping->end - mapping->start)
		entry = offset - mapping->offset + mapping->start;
	elf_layout_free(&layout);
	return entry;
}
