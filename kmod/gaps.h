/* SPDX-License-Identifier: GPL-2.0 */
/* Gaps that have not been queued yet. They are merged by reason, so recording one cannot fail. */
#ifndef TT_GAPS_H
#define TT_GAPS_H

#include <linux/spinlock.h>
#include <linux/tracetool.h>

#define TT_GAP_REASONS (TRACETOOL_GAP_CODE + 1)

struct tt_gaps {
	raw_spinlock_t lock;
	struct tracetool_gap by_reason[TT_GAP_REASONS]; /* reason is zero if unused */
};

void tt_gaps_init(struct tt_gaps *gaps);
/* From any context. */
void tt_gaps_add(struct tt_gaps *gaps, const struct tracetool_gap *gap);
/* A loss of unknown size on this CPU, from @since until now. */
void tt_gaps_add_here(struct tt_gaps *gaps, u32 reason, pid_t pid, u64 since);
bool tt_gaps_take(struct tt_gaps *gaps, u32 reason, struct tracetool_gap *gap);

#endif
