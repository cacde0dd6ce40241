// SPDX-License-Identifier: GPL-2.0
/*
 * The programmable replicator. It runs at the speed of its slower output, so the unused one is
 * closed. Both filters are written each time, because some replicators reset when unclocked.
 */
#include "device.h"

#define REPLICATOR_IDFILTER0 0x000
#define REPLICATOR_IDFILTER1 0x004

#define IDFILTER_PASS_ALL 0x00
#define IDFILTER_DROP_ALL 0xff

static int replicator_enable(struct cs_device *replicator)
{
	bool second = replicator->route->port;

	cs_write(replicator, REPLICATOR_IDFILTER0, second ? IDFILTER_DROP_ALL : IDFILTER_PASS_ALL);
	cs_write(replicator, REPLICATOR_IDFILTER1, second ? IDFILTER_PASS_ALL : IDFILTER_DROP_ALL);
	return 0;
}

static void replicator_disable(struct cs_device *replicator)
{
	cs_write(replicator, REPLICATOR_IDFILTER0, IDFILTER_DROP_ALL);
	cs_write(replicator, REPLICATOR_IDFILTER1, IDFILTER_DROP_ALL);
}

const struct cs_kind cs_replicator_kind = {
	.name = "replicator",
	.mapped = true,
	.discard = replicator_disable,
	.enable = replicator_enable,
	.disable = replicator_disable,
};
