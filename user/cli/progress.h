/* SPDX-License-Identifier: MIT */
/* A bar on standard error, for work that has lasted long enough to want one. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "base/types.h"

/* @total is zero if it is not known. */
void progress_show(u64 done, u64 total);
/* Takes the bar away, if there is one. */
void progress_clear(void);

#endif
