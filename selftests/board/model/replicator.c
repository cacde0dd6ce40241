// SPDX-License-Identifier: GPL-2.0
/* The programmable replicator. Each filter bit discards sixteen trace IDs from one output. */
#include "qemu/osdep.h"

#include "component.h"

#define IDFILTER0 0x000
#define IDFILTER1 0x004

#define IDS_PER_FILTER_BIT 16

static const struct register_info replicator_registers[] = {
	REGISTER(IDFILTER0, 0),
	REGISTER(IDFILTER1, 0),
	{},
};

static void replicator_reset(struct component *replicator)
{
	REG(replicator, CS_DEVID) = COMPONENT_OUTPUTS;
}

static void replicator_receive(struct component *replicator, unsigned int port, uint8_t id,
			       const uint8_t *data, size_t size)
{
	uint32_t filter = BIT(id / IDS_PER_FILTER_BIT);

	if (!(REG(replicator, IDFILTER0) & filter))
		component_forward(replicator, 0, id, data, size);
	if (!(REG(replicator, IDFILTER1) & filter))
		component_forward(replicator, 1, id, data, size);
}

const struct component_type replicator_type = {
	.compatible = "arm,coresight-dynamic-replicator",
	.size = sizeof(struct component),
	.part = 0x909,
	.devtype = 0x22,
	.registers = replicator_registers,
	.reset = replicator_reset,
	.receive = replicator_receive,
};
