/* SPDX-License-Identifier: MIT */
/* The program and the libraries that a target has, or will have once it is loaded. */
#ifndef TARGET_FILES_H
#define TARGET_FILES_H

#include "target/target.h"

struct target_file {
	char *name; /* its path, as the target knows it */
	char *path; /* a path by which this process can open it */
};

typedef VEC(struct target_file) file_list;

/* The program comes first. The list is empty for TARGET_CPUS. */
file_list target_files(const struct target *target);
void file_list_free(file_list *files);

#endif
