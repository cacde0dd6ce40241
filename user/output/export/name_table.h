/* SPDX-License-Identifier: MIT */
/* Interned names that outlive their inputs, so that several inputs can be added up. */
#ifndef OUTPUT_EXPORT_NAME_TABLE_H
#define OUTPUT_EXPORT_NAME_TABLE_H

#include "analysis/profile/functions.h"

/* Equal texts share one struct name. */
struct name {
	u64 hash[2];
	char *text;
	size_t number; /* from 1 */
	u64 mark;      /* for the writer's own use */
	bool is_build;
};

struct name_table {
	struct table texts, builds;
};

void name_table_init(struct name_table *names);
void name_table_free(struct name_table *names);

struct name *name_table_get(struct name_table *names, const char *text);
/*
 * Returns the path at which this build ID was first seen. A different build at the same path gets
 * part of its ID appended.
 */
struct name *name_table_build(struct name_table *names, const struct binary *binary);
/* An unnamed function is named after its binary. */
struct name *name_table_function(struct name_table *names, const struct function *function);

#endif
