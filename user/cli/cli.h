/* SPDX-License-Identifier: MIT */
/* How a command speaks to its user, and how it ends. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "base/error.h"

#define DEFAULT_CAPTURE "capture.ttr"

enum {
	STATUS_DONE,
	STATUS_FAILED,
	STATUS_USAGE
};

/* Chooses the command that help and usage messages are about. */
void cli_enter(const char *command);
/* Gives the exit status: @status, unless standard output could not be written. */
int cli_leave(int status);

/* Each prints one line on standard error, with no control characters. */
void cli_notice(const char *text);
/* Gives STATUS_FAILED. */
int cli_fail(const struct error *err);
/* Exits with STATUS_USAGE. */
__printf(1, 2) _Noreturn void cli_usage(const char *format, ...);

/* Prints the command's help, and exits. */
_Noreturn void cli_help(void);

#endif
