/* SPDX-License-Identifier: MIT */
/* Finds and follows the file in which a running process names its generated code. */
#ifndef CAPTURE_NAMES_SOURCE_H
#define CAPTURE_NAMES_SOURCE_H

#include "image/jit_function.h"
#include "target/maps.h"

struct name_source {
	char *path;	     /* as the process sees it */
	int directory, file; /* the process's /tmp, and the file once it is open; or -1 */
	bool is_dump;
	bool has_own_id; /* the process is in another PID namespace */
	uid_t owner;
	u64 started; /* the process's start, on the clock of a file's times */

	struct jit_parser parser;
	u8 last_bytes[32]; /* that were consumed, which show whether the file has been rewritten */
	u64 size_seen;
	bool refused;
};

/* Whether @mapping shows that its process may name generated code. */
static inline bool name_source_is_likely(const struct code_mapping *mapping)
{
	return code_mapping_is_anonymous(mapping) || mapping->shared ||
	       jitdump_is_named(mapping->name);
}

/*
 * Returns the jitdump file that @mapping is of, or else the perf map that its process may write.
 * Call it while the process lives. Returns NULL if that is too late.
 */
struct name_source *name_source_open(const struct code_mapping *mapping);
/* Returns the perf map that a new child of the process may write, or NULL. */
struct name_source *name_source_of_child(const struct name_source *parent, s32 pid);
/* Parses what has been added, after @parser has been given its callback. */
void name_source_read(struct name_source *source, bool is_last, notice_fn *notice);
/* @source may be NULL. */
void name_source_close(struct name_source *source);

#endif
