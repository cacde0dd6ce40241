/* SPDX-License-Identifier: MIT */
/* Parses llvm-exegesis's comment directives. */
#ifndef SNIPPET_DIRECTIVE_H
#define SNIPPET_DIRECTIVE_H

#include "snippet/source.h"

#define DIRECTIVE_PREFIX "LLVM-EXEGESIS-"

/* @text is what follows the prefix. It is modified. */
int directive_apply(struct snippet *snippet, char *text, u32 line, struct error *err);

#endif
