/* SPDX-License-Identifier: MIT */
/* Finds where an ETMv4 or ETE stream can be split for parallel decoding. */
#ifndef DECODE_ETM4_CUT_H
#define DECODE_ETM4_CUT_H

#include "decode/engine.h"

bool etm4_find_cut(const struct source *source, const u8 *data, size_t size, struct cut *cut);

#endif
