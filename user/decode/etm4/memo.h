/* SPDX-License-Identifier: MIT */
/*
 * The fast path for counting. A memo is a token (see token.h) together with the address that it
 * starts from. Once the flow decoder has followed a memo without a gap, a repeat only increments a
 * counter, which is later added to each of its blocks. If the events are wanted too, the repeat is
 * logged as a path (see flow/paths.h).
 */
#ifndef DECODE_ETM4_MEMO_H
#define DECODE_ETM4_MEMO_H

#include "decode/etm4/batch.h"
#include "decode/flow/flow.h"

/* Prepares @batch for a job. Call it after flow_enter(). */
void memos_begin(const struct flow *flow, struct batch *batch);
/* Decodes atoms and addresses, until another kind of packet or nearly the end of the piece. */
void memos_decode(struct flow *flow, struct scanner *scanner, struct batch *batch);

#endif
