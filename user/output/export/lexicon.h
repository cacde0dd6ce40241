/* SPDX-License-Identifier: MIT */
/* Names that outlast the inputs that they came from, so that several inputs can be added up. */
#ifndef OUTPUT_EXPORT_LEXICON_H
#define OUTPUT_EXPORT_LEXICON_H

#include "analysis/profile/functions.h"

/* Equal texts are the same object. */
struct name {
	u64 hash[2];
	char *text;
	size_t number; /* from 1 */
	u64 mark;      /* for the writer's own use */
	bool is_build;
};

struct lexicon {
	struct table texts, builds;
};

void lexicon_init(struct lexicon *names);
void lexicon_free(struct lexicon *names);

struct name *lexicon_get(struct lexicon *names, const char *text);
/*
 * The path under which this build was first met. Another build at a path that is taken gets a
 * part of its ID added.
 */
struct name *lexicon_build(struct lexicon *names, const struct binary *binary);
/* A function with no name of its own is called after its build. */
struct name *lexicon_function(struct lexicon *names, const struct function *function);

#endif
