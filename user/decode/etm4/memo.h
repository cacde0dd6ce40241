/* SPDX-License-Identifier: MIT */
/*
 * The fast path for counting. A memo is a token (see token.h) together with the address
 * that it starts from. Once the flow decoder has followed a memo without a gap, a repeat only
 * increments a counter. When the memo is evicted, the counter is added to each of its blocks.
 */
#ifndef DECODE_ETM4_MEMO_H
#define DECODE_ETM4_MEMO_H

#include "decode/etm4/token.h"
#include "decode/flow/flow.h"
#include "protocol/etm4/scanner.h"

/* Prepares @tokeniser for a job. Call it after flow_enter(). */
void memos_begin(const struct flow *flow, struct tokeniser *tokeniser);
/* Decodes atoms and addresses, until another kind of packet or nearly the end of the piece. */
void memos_decode(struct flow *flow, struct scanner *scanner, struct tokeniser *tokeniser);

#endif
