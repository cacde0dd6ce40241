/* SPDX-License-Identifier: MIT */
/* Which of the binaries that ran a profile is to be of. */
#ifndef ANALYSIS_PROFILE_BINARY_CHOICE_H
#define ANALYSIS_PROFILE_BINARY_CHOICE_H

#include "analysis/profile/functions.h"

struct binary_choice {
	const char *name; /* an ELF file, a name or a build ID; NULL if the user gave none */
	struct build_id build_id; /* if it is a file that has one */
};

/* True if @name is a file. */
bool binary_choice_init(struct binary_choice *choice, const char *name);
/* Whether @binary is the one that was named. With no name, any is. */
bool binary_choice_allows(const struct binary_choice *choice, const struct binary *binary);
/* Whether it ran, and is the one that was named; or, with no name, a program and not a library. */
bool binary_choice_prefers(const struct binary_choice *choice, const struct binary *binary);
/* Of those, the one that ran most, with a notice of each of the others. NULL if there is none. */
const struct binary *binary_choice_best(const struct binary_choice *choice,
					const struct functions *functions, notice_fn *notice,
					struct error *err);
/* Says that the one that was named did not run, and what did. */
int binary_choice_fail(const struct binary_choice *choice, const struct functions *functions,
		       struct error *err);

#endif
