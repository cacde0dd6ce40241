/* SPDX-License-Identifier: MIT */
/* Values of options that several commands take. Each is in optarg. */
#ifndef CLI_VALUES_H
#define CLI_VALUES_H

#include "cli/cli.h"

/* Rounds it up to a power of two. */
bool parse_size(u64 least, u64 most, u64 *size);

/* Each gives STATUS_DONE, or prints a line and gives STATUS_USAGE. */
int parse_buffer_size(u64 *size);
/* Trace and counters both number them auto, module, perf. */
int parse_backend(unsigned int *backend);

#endif
