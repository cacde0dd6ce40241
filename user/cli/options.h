/* SPDX-License-Identifier: MIT */
/* A command's options and their values. Each function here exits at wrong usage. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <getopt.h>

#include "base/choice.h"
#include "cli/cli.h"

/*
 * getopt_long(), except that it deals with --help and takes no abbreviations: one that works today
 * could be ambiguous tomorrow. A "+" that begins @letters stops it at the first operand.
 */
int option_next(int argc, char **argv, const char *letters, const struct option *options);

/* These take the value in optarg, of the option called @name. */
int option_choice(const char *name, struct choices choices);
u64 option_number(const char *name, u64 least, u64 most);
/* Rounded up to a power of two. */
u64 option_size(const char *name, u64 least, u64 most);
u64 option_ring_size(void);
const char *option_output(void);
/* Trace and counters both number them auto, module, perf. */
unsigned int option_backend(void);
/* For --json: true, or else it exits with STATUS_FAILED, in a build that has none. */
bool option_json(void);

/* The index of the operand @typed, which is a @noun. */
int operand_choice(const char *noun, struct choices choices, const char *typed);

#endif
