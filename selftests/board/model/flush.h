/* SPDX-License-Identifier: GPL-2.0 */
/* A sink's manual flush. It ends at once, unless a fault or a stalled bus holds it. */
#ifndef CORESIGHT_FLUSH_H
#define CORESIGHT_FLUSH_H

#include "component.h"
#include "fault.h"

/* The formatter's registers are alike in the TMC, the ETB and the TPIU. */
#define FFSR 0x300
#define FFCR 0x304
#define FFSR_FLINPROG BIT(0)
#define FFSR_FTSTOPPED BIT(1)
#define FFCR_ENFT BIT(0)
#define FFCR_ENTI BIT(1)
#define FFCR_FLUSHMAN BIT(6)
#define FFCR_STOPONFL BIT(12)

#define FLUSH_FAULTS (BIT(FAULT_FLUSH) | BIT(FAULT_STUCK))

struct flush {
	bool pending;
	struct lasting_fault endless, stuck;
};

/* Whether the sink cannot stop even when it is disabled. */
static inline bool flush_is_stuck(const struct flush *flush)
{
	return fault_lasts(FAULT_STUCK, flush->stuck);
}

static inline void flush_begin(struct flush *flush, const struct component *sink)
{
	if (flush->pending)
		return;
	flush->pending = true;
	flush->endless = fault_begin(FAULT_FLUSH, sink->name);
	flush->stuck = fault_begin(FAULT_STUCK, sink->name);
}

/* Returns true once for each flush. */
static inline bool flush_ends(struct flush *flush)
{
	if (!flush->pending || bus_is_stalled || fault_lasts(FAULT_FLUSH, flush->endless) ||
	    flush_is_stuck(flush))
		return false;
	flush->pending = false;
	return true;
}

#endif
