/* SPDX-License-Identifier: MIT */
/* The methods of the ETMv4 and ETE engine that are not in etm4.c: see struct engine. */
#ifndef DECODE_ETM4_ETM4_H
#define DECODE_ETM4_ETM4_H

#include "decode/engine.h"

bool etm4_find_cut(const struct source *source, const u8 *data, size_t size, struct cut *cut);

void *etm4_create_lister(const struct source *source, packet_fn *emit, void *context);
void etm4_list(void *lister, u8 *piece, size_t size);

#endif
