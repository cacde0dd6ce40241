/* SPDX-License-Identifier: MIT */
/* A snapshot's dumps of memory, as address spaces. */
#ifndef INPUT_SNAPSHOT_DUMPS_H
#define INPUT_SNAPSHOT_DUMPS_H

#include "base/table.h"
#include "input/input.h"
#include "input/snapshot/ini_file.h"

struct dumps {
	struct input *input;
	const char *directory;
	struct table files, layers;
	size_t sections; /* that have been gone through */
	bool warned;	 /* of an unknown space */
};

void dumps_init(struct dumps *dumps, struct input *input, const char *directory);
void dumps_free(struct dumps *dumps);

/*
 * Maps the dumps of @core over the memory of @source. Where they overlap, the first wins. Equal
 * dumps over equal memory give the same struct space pointers.
 */
int dumps_lay(struct dumps *dumps, const struct ini *core, struct source *source,
	      struct error *err);

#endif
