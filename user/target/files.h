/* SPDX-License-Identifier: MIT */
/* The program and the libraries that a target has, or will have once it is loaded. */
#ifndef TARGET_FILES_H
#define TARGET_FILES_H

#include "target/target.h"

struct target_file {
	char *name; /* its path, as the target knows it */
	char *path; /* by which it can be opened here */
};

typedef VEC(struct target_file) file_list;

/* The program comes first. There are none for CPUs. */
file_list target_files(const struct target *target);
void file_list_free(file_list *files);

#endif
