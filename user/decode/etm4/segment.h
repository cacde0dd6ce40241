/* SPDX-License-Identifier: MIT */
/*
 * The fast path. A segment is a token and the address that it starts from. When the plain machine
 * has once followed one without incident, a repeat of it only adds to a counter, and the counter
 * is spread over the segment's blocks when it leaves the table.
 */
#ifndef DECODE_ETM4_SEGMENT_H
#define DECODE_ETM4_SEGMENT_H

#include "decode/etm4/scanner.h"
#include "decode/etm4/token.h"
#include "decode/flow/flow.h"

/* Readies @tokeniser for a job that @flow has entered. */
void segments_begin(const struct flow *flow, struct tokeniser *tokeniser);
/* Decodes atoms and addresses up to the next packet of another kind, or near the piece's end. */
void segments_decode(struct flow *flow, struct scanner *scanner, struct tokeniser *tokeniser);

#endif
