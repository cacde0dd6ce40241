/* SPDX-License-Identifier: MIT */
/* What the commands that write a capture file have in common. */
#ifndef CLI_RECORD_H
#define CLI_RECORD_H

#include "capture/capture.h"

/* Runs the capture, prints a summary on standard error, and returns the exit status. */
int cli_record(const struct capture_options *options);

#endif
