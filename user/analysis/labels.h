/* SPDX-License-Identifier: MIT */
/* A cache of names for addresses, fast enough to use for every branch. */
#ifndef ANALYSIS_LABELS_H
#define ANALYSIS_LABELS_H

#include "decode/flow/block.h"
#include "image/symbols.h"

#define LABEL_BITS 14

struct place_name {
	const char *name;
	u64 distance;
};

/*
 * Names @offset as @symbol plus a distance. If there is no named symbol, it uses the image's name
 * and symbols_link_address().
 */
struct place_name place_name(const struct image *image, const struct symbol *symbol, u64 offset);

/* Each address from @start up to @end is shown as @name plus its distance from @base. */
struct label {
	const struct space *spaces[2];
	u64 start, end, base;
	const struct symbol *symbol; /* or NULL */
	const char *name;	     /* NULL where nothing is mapped */
	size_t length;
};

/* Must start zeroed. */
struct labels {
	struct label recent[1 << LABEL_BITS];
};

void label_fill(struct label *label, const struct code *code, u64 address);

/* The result is valid until the next call. */
static inline const struct label *labels_find(struct labels *labels, const struct code *code,
					      u64 address)
{
	struct label *label = &labels->recent[bits(address, LABEL_BITS + 5, 6)];

	if (unlikely(address - label->start >= label->end - label->start ||
		     label->spaces[0] != code->spaces[0] || label->spaces[1] != code->spaces[1]))
		label_fill(label, code, address);
	return label;
}

#endif
