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

/* The sum over every copy of it: in several images, inlined, or made from a template. */
struct covered {
	const struct covered_file *file;
	u64 kind, number;
	u64 which; /* a branch's place among those of its line; a hash of a function's name */
	const char *name; /* of a function */
	u64 count;
	u64 taken; /* of a branch */
	u64 calls; /* of the functions whose names are on a line */
};

/* It points into the images. */
struct coverage {
	struct table files; /* of struct covered_file */
	struct table items; /* of struct covered */
	struct table ran;   /* the functions, by their symbols */
};

void coverage_init(struct coverage *coverage, const struct functions *functions);
/* @binary is one of those of the functions. */
void coverage_add(struct coverage *coverage, const struct binary *binary);
/* Sorts the items by file, kind and line. No more may then be added. */
void coverage_finish(struct coverage *coverage);
void coverage_free(struct coverage *coverage);

#endif
