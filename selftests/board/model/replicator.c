// SPDX-License-Identifier: GPL-2.0
/*
 * Each filter bit of a programmable replicator discards sixteen trace IDs from
 * one output. A static one is the same with no registers, so both stay open.
 */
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

static uint32_t replicator_write(struct component *replicator, unsigned int offset, uint32_t value)
{
	bus_is_stalled = false;
	return value;
}

static bool replicator_passes(const struct component *replicator, unsigned int output, uint8_t id)
{
	return replicator->outputs[output].to &&
	       !(REG(replicator, output ? IDFILTER1 : IDFILTER0) & BIT(id / IDS_PER_FILTER_BIT));
}

/* Trace moves on only when every output that passes it is ready. */
static bool replicator_is_held(const struct component *replicator, uint8_t id)
{
	for (unsigned int output = 0; output < COMPONENT_OUTPUTS; output++) {
		const struct component *next = replicator->outputs[output].to;

		if (replicator_passes(replicator, output, id) && next->type->stalls &&
		    next->type->stalls(next))
			return true;
	}
	return false;
}

static void replicator_receive(struct component *replicator, unsigned int port, uint8_t id,
			       const uint8_t *data, size_t size)
{
	if (replicator_is_held(replicator, id))
		bus_is_stalled = true;
	for (unsigned int output = 0; output < COMPONENT_OUTPUTS && !bus_is_stalled; output++)
		if (replicator_passes(replicator, output, id))
			component_forward(replicator, output, id, data, size);
}

const struct component_type replicator_type = {
	.compatible = "arm,coresight-dynamic-replicator",
	.size = sizeof(struct component),
	.part = 0x909,
	.devtype = DEVTYPE_REPLICATOR,
	.registers = replicator_registers,
	.reset = replicator_reset,
	.write = replicator_write,
	.receive = replicator_receive,
};

const struct component_type static_replicator_type = {
	.compatible = "arm,coresight-static-replicator",
	.size = sizeof(struct component),
	.devtype = DEVTYPE_REPLICATOR,
	.receive = replicator_receive,
};
