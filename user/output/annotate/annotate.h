/* SPDX-License-Identifier: MIT */
/* Writes the output of `annotate`, as text or JSON. */
#ifndef OUTPUT_ANNOTATE_ANNOTATE_H
#define OUTPUT_ANNOTATE_ANNOTATE_H

#include <stdio.h>

#include "analysis/profile/annotation.h"
#include "output/disassembly/insn_text.h"

struct listing {
	FILE *out; /* writing stops early if this fails */
	const struct functions *functions;
	const struct losses *losses;
	struct llvm *llvm;		 /* or NULL */
	const struct image *crash_image; /* where the program crashed, or NULL */
	u64 crash_offset;
	bool abridged; /* text omits long runs of unexecuted code, and rare targets */
	bool no_source;
	bool colour, unicode; /* for text */
};

void annotate_write_text(const struct listing *listing);
/* Only in builds with HAVE_JANSSON. */
void annotate_write_json(const struct listing *listing);

/* Samples do not show how often a loop was entered. */
static inline unsigned int listing_details(const struct listing *listing)
{
	return (listing->functions->traced ? WITH_LOOPS : 0) |
	       (listing->no_source ? 0 : WITH_SOURCE);
}

static inline bool crashed_at(const struct listing *listing, const struct image *image,
			      const struct annotated *line)
{
	return image == listing->crash_image && line->offset == listing->crash_offset;
}

static inline void annotated_text(const struct annotated *line, struct llvm *llvm, char *text)
{
	if (line->data)
		data_text(line->code, line->insn.size, text);
	else
		insn_text(llvm, line->isa, line->code, line->address, &line->insn, text);
}

#endif
