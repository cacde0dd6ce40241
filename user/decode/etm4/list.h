/* SPDX-License-Identifier: MIT */
/* Lists ETMv4 and ETE packets as text. */
#ifndef DECODE_ETM4_LIST_H
#define DECODE_ETM4_LIST_H

#include "decode/engine.h"

void *etm4_create_lister(const struct source *source, packet_fn *emit, void *context);
void etm4_list(void *lister, u8 *piece, size_t size);

#endif
