/* SPDX-License-Identifier: MIT */
/* A progress bar on standard error, shown once the work has taken half a second. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "base/types.h"

/* @total is zero if it is not known. */
void progress_show(u64 done, u64 total);
void progress_clear(void);

#endif
