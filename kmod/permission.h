/* SPDX-License-Identifier: GPL-2.0 */
/* Who may use the module: whoever perf would allow to watch every CPU and every process. */
#ifndef TT_PERMISSION_H
#define TT_PERMISSION_H

#include "error.h"

struct sk_buff;

/* Both are called within the sender's system call. */
int tt_permit_request(const struct sk_buff *skb, struct tt_error *err);
/* For a request that also traces or counts the kernel. */
int tt_permit_kernel(struct tt_error *err);

#endif
