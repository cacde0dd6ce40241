/* SPDX-License-Identifier: MIT */
/* The options that say what to measure, and for how long. */
#ifndef CLI_TARGET_H
#define CLI_TARGET_H

#include "cli/options.h"
#include "target/target.h"

enum {
	OPTION_DURATION = 256,
	OPTION_AFTER_TARGET, /* a command's own options are numbered from here */
};

#define TARGET_LETTERS "p:aC:"

/* Ends a command's table of options. */
/* clang-format off */
#define TARGET_OPTIONS							\
	{ "pid", required_argument, NULL, 'p' },			\
	{ "all-cpus", no_argument, NULL, 'a' },				\
	{ "cpu", required_argument, NULL, 'C' },			\
	{ "duration", required_argument, NULL, OPTION_DURATION },	\
	{ 0 }
/* clang-format on */

/* Handles @option if it is a target option. */
void target_option(struct target_options *options, int option);
/* Call after parsing the options. Takes the command, and checks that there is one target. */
void target_operands(struct target_options *options, int argc, char **argv);

#endif
