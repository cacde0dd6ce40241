/* SPDX-License-Identifier: MIT */
/* Messages to the user, and exit statuses. */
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
/* Flushes standard output. Returns @status, or STATUS_FAILED if a write failed. */
int cli_leave(int status);

/* These three print one line on standard error, with no control characters. */
void cli_notice(const char *text);
/* Returns STATUS_FAILED. */
int cli_fail(const struct error *err);
/* Exits with STATUS_USAGE. */
__printf(1, 2) _Noreturn void cli_usage(const char *format, ...);

/* Prints the command's help, and exits. */
_Noreturn void cli_help(void);

#endif
