// SPDX-License-Identifier: MIT
#include "parts.h"

static void part_skip(struct part *part, size_t size)
{
	size = min(size, part->size);
	part->data += size;
	part->size -= size;
}

struct part part_next(struct part *rest)
{
	const u8 *end = memmem(rest->data, rest->size, PART_SEPARATOR, strlen(PART_SEPARATOR));
	struct part part = { rest->data, end ? (size_t)(end - rest->data) : rest->size };

	part_skip(rest, part.size + strlen(PART_SEPARATOR));
	return part;
}

void part_take(struct part *part, void *to, size_t size)
{
	memset(to, 0, size);
	memcpy(to, part->data, min(size, part->size));
	part_skip(part, size);
}
