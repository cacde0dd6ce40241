/* SPDX-License-Identifier: MIT */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/cli.h"

extern const struct command capture_command;
extern const struct command report_command;
extern const struct command annotate_command;
extern const struct command decode_command;
extern const struct command export_command;
extern const struct command stat_command;
extern const struct command sample_command;
extern const struct command bench_command;
extern const struct command list_command;
extern const struct command doctor_command;

#endif
