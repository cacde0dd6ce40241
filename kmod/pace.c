// SPDX-License-Identifier: GPL-2.0
/*
 * A swap stalls every tracing CPU, so swaps should be rare; but a sink that runs out of room
 * overwrites its trace. The period shrinks at once when trace comes faster, and at most doubles.
 */
#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/sizes.h>

#include "clock.h"
#include "pace.h"

#define PERIOD_MIN_NS (250 * NSEC_PER_USEC)
/* The usual longest period. A sudden burst of trace this long must fit in half a block. */
#define PERIOD_QUIET_NS (4 * NSEC_PER_MSEC)
/*
 * A swap waits for every tracing CPU, which can take milliseconds with vCPUs. The period then grows
 * to this multiple of a swap's cost, so that the targets still get most of the time.
 */
#define PERIOD_COSTS 8
#define PERIOD_MAX_NS (40 * NSEC_PER_MSEC)
/* A segment has room for at least half a block, so the timer can be eight periods late. */
#define SEGMENTS_PER_BLOCK 16
/* On-chip memory of this size allows the longest period. A smaller one scales it down. */
#define CAPACITY_AMPLE SZ_8M

void tt_pace_init(struct tt_pace *pace, size_t block_size, unsigned int halvings, size_t capacity)
{
	pace->halvings = halvings;
	pace->goal = (capacity ?: block_size) / SEGMENTS_PER_BLOCK;
	pace->limit = capacity ? PERIOD_MAX_NS * (u64)capacity / CAPACITY_AMPLE : PERIOD_MAX_NS;
	pace->period = PERIOD_MIN_NS;
}

static u64 pace_longest_next(const struct tt_pace *pace)
{
	/* Smaller blocks need a shorter period, but slow swaps must leave the targets time. */
	u64 period = max_t(u64, PERIOD_COSTS * pace->cost, PERIOD_QUIET_NS >> pace->halvings);

	return min3(min_t(u64, period, PERIOD_MAX_NS), 2 * READ_ONCE(pace->period), pace->limit);
}

void tt_pace_adapt(struct tt_pace *pace, u64 bytes, u64 ns, u64 cost)
{
	u64 period;

	pace->cost = (3 * pace->cost + cost) / 4;
	period = pace_longest_next(pace);
	if (bytes)
		period = min(period, div64_u64(pace->goal * min_t(u64, ns, NSEC_PER_SEC), bytes));
	WRITE_ONCE(pace->period, max_t(u64, period, PERIOD_MIN_NS));
}

/* Less than half a block has come in @ns, which bounds the rate. */
void tt_pace_put_off(struct tt_pace *pace, u64 ns)
{
	u64 period = min(pace_longest_next(pace), ns / (SEGMENTS_PER_BLOCK / 2));

	if (period > READ_ONCE(pace->period))
		WRITE_ONCE(pace->period, period);
	tt_pace_restart(pace);
}

void tt_pace_restart(struct tt_pace *pace)
{
	WRITE_ONCE(pace->due, tt_now() + READ_ONCE(pace->period));
}

bool tt_pace_is_due(const struct tt_pace *pace)
{
	return tt_now() >= READ_ONCE(pace->due);
}

u64 tt_pace_delay(const struct tt_pace *pace)
{
	s64 left = READ_ONCE(pace->due) - tt_now();

	return left > 0 ? left : READ_ONCE(pace->period);
}
