/* SPDX-License-Identifier: MIT */
/* How often each source line, function and branch ran, including those that never did. */
#ifndef ANALYSIS_SOURCE_COVERAGE_H
#define ANALYSIS_SOURCE_COVERAGE_H

#include <xxhash.h>

#include "analysis/profile/functions.h"

/* In lcov's order. */
enum covered_kind {
	COVERED_FUNCTION,
	COVERED_BRANCH,
	COVERED_LINE,
};

struct covered_file {
	XXH128_hash_t hash;
	const char *path; /* where it is on this machine, or else where it was compiled */
	bool found;
};

/* A function, branch or line, summed over all its copies: across images, inlining and templates. */
struct covered {
	const struct covered_file *file;
	u64 kind, number;
	u64 which;	  /* a branch's index within its line, or a hash of a function's name */
	const char *name; /* of a function */
	u64 count;
	u64 taken; /* of a branch */
	u64 calls; /* for a line, the calls of the functions that are declared on it */
};

/* It points into the images. */
struct coverage {
	struct table files; /* of struct covered_file */
	struct table items; /* of struct covered */
	struct table ran;   /* the functions, by their symbols */
};

void coverage_init(struct coverage *coverage, const struct functions *functions);
/* @binary must belong to the functions that were given to coverage_init(). */
void coverage_add(struct coverage *coverage, const struct binary *binary);
/* Sorts the items by file, kind and line. No more may then be added. */
void coverage_finish(struct coverage *coverage);
void coverage_free(struct coverage *coverage);

#endif
