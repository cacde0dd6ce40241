/* SPDX-License-Identifier: MIT */
/* Writes a self-contained HTML report. Only in builds with HAVE_JANSSON. */
#ifndef OUTPUT_HTML_HTML_H
#define OUTPUT_HTML_HTML_H

#include "analysis/stacks/overview.h"
#include "output/disassembly/llvm.h"

#include <stdio.h>

struct page {
	const char *input;
	const struct profile *profile;
	const struct losses *losses;
	const struct calls *calls;
	const struct overview *overview;
	struct llvm *llvm; /* or NULL */
};

void html_write(FILE *out, const struct page *page);

#endif
