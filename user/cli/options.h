/* SPDX-License-Identifier: MIT */
/* Parses a command's options and their values. Every function here exits on a usage error. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <getopt.h>

#include "base/choice.h"
#include "cli/cli.h"

/*
 * Like getopt_long(), but handles --help and rejects abbreviations, which a new option could make
 * ambiguous. If @letters begins with "+", parsing stops at the first operand.
 */
int option_next(int argc, char **argv, const char *letters, const struct option *options);

/* These parse optarg as the value of the option called @name. */
int option_choice(const char *name, struct choices choices);
u64 option_number(const char *name, u64 least, u64 most);
/* Rounds the size up to a power of two. */
u64 option_size(const char *name, u64 least, u64 most);
/* The number may be followed by %. */
double option_percent(const char *name, double most);
u64 option_ring_size(void);
const char *option_output(void);
/* Returns 0 for auto, 1 for module or 2 for perf, as both the trace and counter enums do. */
unsigned int option_backend(void);
/* Handles --json. Returns true, or exits with STATUS_FAILED if this build has no JSON. */
bool option_json(void);

/* Returns the index of the operand @typed. @noun names the operand in the error message. */
int operand_choice(const char *noun, struct choices choices, const char *typed);

#endif
