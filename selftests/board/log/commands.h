/* SPDX-License-Identifier: MIT */
/* Each command returns the program's exit status. */
#ifndef BOARD_LOG_COMMANDS_H
#define BOARD_LOG_COMMANDS_H

#include "reader.h"

#define ANY_GAPS UINT64_MAX

int compare_run(struct reader log);
int gaps_run(struct reader log, uint64_t limit);
int threads_run(struct reader log);

#endif
