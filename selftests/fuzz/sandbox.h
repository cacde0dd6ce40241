/* SPDX-License-Identifier: MIT */
/* Runs a target in a scratch directory, which no path in its input can lead out of. */
#ifndef FUZZ_SANDBOX_H
#define FUZZ_SANDBOX_H

#include "parts.h"

/* Each target defines this. */
void fuzz(struct part input);

/* Makes @contents the file at @path. With none, there is no such file. */
void sandbox_put(const char *path, struct part contents);

#endif
