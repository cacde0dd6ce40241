/* SPDX-License-Identifier: MIT */
/* The options that say what to measure, and for how long. */
#ifndef CLI_TARGET_H
#define CLI_TARGET_H

#include "capture/target.h"
#include "cli/cli.h"

enum {
	OPTION_DURATION = 256,
	OPTION_AFTER_TARGET, /* a command numbers its own from here */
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

#define TARGET_HELP									\
	"  -p, --pid PID       a running process, until it exits or Ctrl-C\n"		\
	"  -a, --all-cpus      everything on every CPU, until Ctrl-C\n"			\
	"  -C, --cpu LIST      everything on some CPUs, such as 0,2-3. With these three,\n" \
	"                      COMMAND only says when to stop\n"			\
	"  --duration TIME     stop after TIME, such as 2.5 (seconds) or 100ms\n"
/* clang-format on */

/* Each gives STATUS_DONE, or prints a line and gives STATUS_USAGE. */
int target_option(struct target_options *options, int option);
/* After the options: takes the command, and checks that there is one thing to measure. */
int target_operands(struct target_options *options, int argc, char **argv);

#endif
