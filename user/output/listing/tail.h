/* SPDX-License-Identifier: MIT */
#ifndef OUTPUT_LISTING_TAIL_H
#define OUTPUT_LISTING_TAIL_H

#include <stdio.h>

#include "base/types.h"

/* Returns a stream that writes its last @lines to @out when it is closed. */
FILE *tail_open(FILE *out, u64 lines);

#endif
