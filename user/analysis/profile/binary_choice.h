/* SPDX-License-Identifier: MIT */
/* Chooses the binary to export a profile for, from those that ran. */
#ifndef ANALYSIS_PROFILE_BINARY_CHOICE_H
#define ANALYSIS_PROFILE_BINARY_CHOICE_H

#include "analysis/profile/functions.h"

struct binary_choice {
	const char *name; /* an ELF file, a name or a build ID; NULL if the user gave none */
	struct build_id build_id; /* if it is a file that has one */
};

/* Returns true if @name is a file. */
bool binary_choice_init(struct binary_choice *choice, const char *name);
/* Whether @binary matches the name. Without a name, every binary matches. */
bool binary_choice_allows(const struct binary_choice *choice, const struct binary *binary);
/* Whether @binary ran and matches the name. Without a name, it must be a program, not a library. */
bool binary_choice_prefers(const struct binary_choice *choice, const struct binary *binary);
/*
 * Returns the preferred binary that ran the most instructions, and warns about each other preferred
 * one. Returns NULL if there is none.
 */
const struct binary *binary_choice_best(const struct binary_choice *choice,
					const struct functions *functions, notice_fn *notice,
					struct error *err);
/* Fails with an error that says the named binary did not run, and lists those that did. */
int binary_choice_fail(const struct binary_choice *choice, const struct functions *functions,
		       struct error *err);

#endif
