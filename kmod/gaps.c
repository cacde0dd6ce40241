// SPDX-License-Identifier: GPL-2.0
#include <linux/minmax.h>
#include <linux/smp.h>

#include "clock.h"
#include "gaps.h"

void tt_gaps_init(struct tt_gaps *gaps)
{
	raw_spin_lock_init(&gaps->lock);
}

static void gap_merge(struct tracetool_gap *sum, const struct tracetool_gap *gap)
{
	if (sum->cpu != gap->cpu)
		sum->cpu = TRACETOOL_NO_CPU;
	if (sum->pid != gap->pid)
		sum->pid = 0;
	sum->bytes += gap->bytes;
	sum->time_start = min(sum->time_start, gap->time_start);
	sum->time_end = max(sum->time_end, gap->time_end);
}

void tt_gaps_add(struct tt_gaps *gaps, const struct tracetool_gap *gap)
{
	struct tracetool_gap *sum = &gaps->by_reason[gap->reason];
	unsigned long flags;

	raw_spin_lock_irqsave(&gaps->lock, flags);
	if (sum->reason)
		gap_merge(sum, gap);
	else
		*sum = *gap;
	raw_spin_unlock_irqrestore(&gaps->lock, flags);
}

void tt_gaps_add_here(struct tt_gaps *gaps, u32 reason, pid_t pid, u64 since)
{
	struct tracetool_gap gap = {
		.reason = reason,
		.cpu = raw_smp_processor_id(),
		.pid = pid,
		.time_start = since,
		.time_end = tt_now(),
	};

	tt_gaps_add(gaps, &gap);
}

bool tt_gaps_take(struct tt_gaps *gaps, u32 reason, struct tracetool_gap *gap)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&gaps->lock, flags);
	*gap = gaps->by_reason[reason];
	gaps->by_reason[reason].reason = 0;
	raw_spin_unlock_irqrestore(&gaps->lock, flags);
	return gap->reason;
}
