/* SPDX-License-Identifier: MIT */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <getopt.h>

#include "base/error.h"

#define DEFAULT_CAPTURE "capture.ttr"

enum {
	STATUS_DONE,
	STATUS_FAILED,
	STATUS_USAGE
};

struct command {
	const char *name;
	const char *summary;
	const char *help; /* usage, options and examples */
	bool reads_trace; /* its help goes on with the options of reader.h */
	/* argv[0] is the command's name. Returns the exit status. */
	int (*run)(int argc, char **argv);
};

/* Each prints one line on standard error. Those with a result give the exit status. */
void cli_notice(const char *text);
int cli_fail(const struct error *err);
__printf(1, 2) int cli_usage(const char *format, ...);

/*
 * getopt_long(), except that --help and bad options are dealt with here, and exit. A "+" that
 * begins @letters stops it at the first operand.
 */
int cli_option(int argc, char **argv, const char *letters, const struct option *options);

/* Chooses the command that help and usage messages are about. */
void cli_enter(const struct command *command);

#endif
